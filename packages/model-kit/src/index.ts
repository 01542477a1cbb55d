export {
  type ChatTurn,
  isMedia,
  moveMedia,
  readableArguments,
  splitDataUrl,
  textPart,
  toTurns,
  unreadableMedia,
} from './turns.ts';
