package io.freshet.engine.stage;

import io.freshet.engine.data.InputError;
import io.freshet.engine.operator.Step;
import io.freshet.engine.source.Split;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A step as the part of a task that one relation owns sees it. */
final class TaskStep implements Step {
    /** Past this many errors of one relation in one task, only their number is kept. */
    private static final int MAX_ERRORS = 1000;

    private static final long MAX_PAYLOAD_CHARS = 32 << 20;

    private final StepFacts facts;
    private final StageWork work;
    private final int partition;
    private final String attempt;
    private final List<InputError> errors = new ArrayList<>();
    private long payloadChars;
    private long unlisted;
    private @Nullable InputError lastUnlisted;
    private @Nullable Serializable report;

    TaskStep(StepFacts facts, StageWork work, int partition, String attempt) {
        this.facts = facts;
        this.work = work;
        this.partition = partition;
        this.attempt = attempt;
    }

    List<InputError> errors() {
        List<InputError> all = new ArrayList<>(errors);
        if (lastUnlisted != null) {
            String reason = unlisted + " more errors are not listed one by one; the last: " + lastUnlisted.reason();
            all.add(new InputError(lastUnlisted.origin(), lastUnlisted.column(), reason, lastUnlisted.payload()));
        }
        return all;
    }

    @Nullable
    Serializable reported() {
        return report;
    }

    @Override
    public long epoch() {
        return facts.epoch();
    }

    @Override
    public long clockMicros() {
        return facts.clockMicros();
    }

    @Override
    public boolean first() {
        return work.first();
    }

    @Override
    public boolean checkpoint() {
        return facts.checkpoint();
    }

    @Override
    public String attempt() {
        return attempt;
    }

    @Override
    public List<Split> splits() {
        return work.splitsOf(partition);
    }

    @Override
    public @Nullable Serializable command() {
        return work.command();
    }

    @Override
    public boolean strict() {
        return facts.store() == null;
    }

    @Override
    public void reportError(InputError error) {
        if (errors.size() < MAX_ERRORS && payloadChars < MAX_PAYLOAD_CHARS) {
            errors.add(error);
            payloadChars += error.payload().length();
        } else {
            unlisted++;
            lastUnlisted = error;
        }
    }

    @Override
    public void report(Serializable newReport) {
        report = newReport;
    }
}
