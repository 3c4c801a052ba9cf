package io.freshet.engine.operator;

import io.freshet.engine.data.InputError;
import io.freshet.engine.source.Split;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A step for running an operator or an expression outside a stage. It keeps what is reported to it. */
public final class SimpleStep implements Step {
    private final long epoch;
    private final boolean first;
    private final boolean checkpoint;
    private final String attempt = UUID.randomUUID().toString();
    private long clockMicros = System.currentTimeMillis() * 1000;
    private final List<InputError> errors = new ArrayList<>();
    private @Nullable Serializable command;
    private @Nullable Serializable report;
    private boolean strict;

    public SimpleStep(long epoch, boolean first, boolean checkpoint) {
        this.epoch = epoch;
        this.first = first;
        this.checkpoint = checkpoint;
    }

    public SimpleStep withCommand(@Nullable Serializable newCommand) {
        command = newCommand;
        return this;
    }

    public SimpleStep at(long newClockMicros) {
        clockMicros = newClockMicros;
        return this;
    }

    public SimpleStep strictly() {
        strict = true;
        return this;
    }

    public List<InputError> errors() {
        return List.copyOf(errors);
    }

    public @Nullable Serializable report() {
        return report;
    }

    @Override
    public void report(Serializable newReport) {
        report = newReport;
    }

    @Override
    public long epoch() {
        return epoch;
    }

    @Override
    public long clockMicros() {
        return clockMicros;
    }

    @Override
    public boolean first() {
        return first;
    }

    @Override
    public boolean checkpoint() {
        return checkpoint;
    }

    @Override
    public String attempt() {
        return attempt;
    }

    @Override
    public List<Split> splits() {
        return List.of();
    }

    @Override
    public @Nullable Serializable command() {
        return command;
    }

    @Override
    public boolean strict() {
        return strict;
    }

    @Override
    public void reportError(InputError error) {
        errors.add(error);
    }
}
