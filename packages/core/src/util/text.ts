// Cuts fall between characters, never inside a surrogate pair.

export const headOf = (text: string, length: number): string => text.slice(0, length).replace(/[\ud800-\udbff]$/, '');

export const tailOf = (text: string, from: number): string => text.slice(from).replace(/^[\udc00-\udfff]/, '');
