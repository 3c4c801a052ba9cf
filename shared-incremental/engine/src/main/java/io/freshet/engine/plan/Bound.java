package io.freshet.engine.plan;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.google.common.math.LongMath;
import java.io.Serializable;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** How far time has come, as a value of some column: in microseconds for a timestamp. It is worked out for each step. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "bound")
public sealed interface Bound extends Serializable {
    /** The value of a bound that is not known, and so passes nothing. */
    long NONE = Long.MIN_VALUE;

    /** Its value, given those of its leaves. */
    long value(ToLongFunction<Leaf> leaves);

    Stream<Leaf> leaves();

    /** What the coordinator knows by itself. */
    sealed interface Leaf extends Bound {
        @Override
        default long value(ToLongFunction<Leaf> leaves) {
            return leaves.applyAsLong(this);
        }

        @Override
        default Stream<Leaf> leaves() {
            return Stream.of(this);
        }
    }

    /** The watermark of a relation's column. */
    record Input(String relationId, int column) implements Leaf {}

    /** An expression of the clock alone, which never falls. */
    record Clock(Expression expression) implements Leaf {}

    record Shift(Bound base, long distance) implements Bound {
        @Override
        public long value(ToLongFunction<Leaf> leaves) {
            long value = base.value(leaves);
            return value == NONE ? NONE : LongMath.saturatedAdd(value, distance);
        }

        @Override
        public Stream<Leaf> leaves() {
            return base.leaves();
        }
    }

    /** The last multiple of a step, counted from an offset, that is not above the base. */
    record Floor(Bound base, long step, long offset) implements Bound {
        @Override
        public long value(ToLongFunction<Leaf> leaves) {
            long value = base.value(leaves);
            return value == NONE ? NONE : LongMath.saturatedSubtract(value, Math.floorMod(value - offset, step));
        }

        @Override
        public Stream<Leaf> leaves() {
            return base.leaves();
        }
    }

    record Least(List<Bound> bounds) implements Bound {
        @Override
        public long value(ToLongFunction<Leaf> leaves) {
            return bounds.stream().mapToLong(bound -> bound.value(leaves)).min().orElseThrow();
        }

        @Override
        public Stream<Leaf> leaves() {
            return bounds.stream().flatMap(Bound::leaves);
        }
    }
}
