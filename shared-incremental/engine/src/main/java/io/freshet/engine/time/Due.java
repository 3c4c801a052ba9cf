package io.freshet.engine.time;

import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;

/** What a partition reports after a step: with no input, it has nothing to do until one of its leading bounds passes these. */
public record Due(List<Long> times) implements Serializable {
    public boolean isPassedBy(List<Long> bounds) {
        return IntStream.range(0, times.size()).anyMatch(bound -> bounds.get(bound) > times.get(bound));
    }
}
