package io.freshet.engine.expression;

import io.freshet.engine.data.InputError;
import io.freshet.engine.operator.Step;
import io.freshet.engine.source.Split;
import java.io.Serializable;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The step under Trino's {@code try}, which notes the rows that fail and tells nobody. */
record Attempt(Step step, BitSet failed) implements Step {
    @Override
    public long epoch() {
        return step.epoch();
    }

    @Override
    public long clockMicros() {
        return step.clockMicros();
    }

    @Override
    public boolean first() {
        return step.first();
    }

    @Override
    public boolean checkpoint() {
        return step.checkpoint();
    }

    @Override
    public String attempt() {
        return step.attempt();
    }

    @Override
    public List<Split> splits() {
        return step.splits();
    }

    @Override
    public @Nullable Serializable command() {
        return step.command();
    }

    @Override
    public boolean strict() {
        return false;
    }

    @Override
    public void reportError(InputError error) {}

    @Override
    public void report(Serializable report) {
        step.report(report);
    }
}
