package io.freshet.benchmarks;

import java.util.List;
import java.util.function.DoubleFunction;

/**
 * Queries over one set of topics.
 *
 * @param topics the topics at a scale
 * @param checked the share of the scale at which results are compared, in a run that is also the warm-up
 * @param runs how many runs are timed, unless the command says
 * @param heapMegabytes the heap of each side, unless the command says
 */
record Suite(
        String name,
        DoubleFunction<List<Topic>> topics,
        List<Query> queries,
        double checked,
        int runs,
        int heapMegabytes) {}
