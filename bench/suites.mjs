// Every workload, by suite. A workload has:
//   contestants                   the names that it can measure
//   sample(contestant, context)   takes one sample, and gives its figures by name
//   repeats?                      its own number of samples
//   sampledOnce?                  contestants that are too slow to repeat
import durable from './durable/benchmarks.mjs';
import overhead from './overhead.mjs';
import release from './release/benchmarks.mjs';
import service from './service/benchmarks.mjs';
import workflows from './workflows/benchmarks.mjs';

export const suites = { overhead, durable, service, workflows, release };
export const workloads = Object.assign({}, ...Object.values(suites));
