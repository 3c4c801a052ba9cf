package io.freshet.runtime.maintain;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.source.Source;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.SourceDefinition;

/** Moves the readers of a source past the rows that it no longer holds. */
final class LostInput {
    private LostInput() {}

    /** A failure to read an input, which names the way on if it is such a loss. */
    static Throwable withRemedy(Definition.Relation input, Throwable failure) {
        return input instanceof SourceDefinition source
                        && source.form() != SourceDefinition.Form.LOG
                        && Trouble.is(failure, ErrorCode.HISTORY_LOST)
                ? new FreshetException(
                        ErrorCode.HISTORY_LOST,
                        "%s. To go on without what is lost: ALTER SOURCE %s RESUME SKIP LOST"
                                .formatted(
                                        FreshetException.describe(failure),
                                        source.header().name()),
                        failure)
                : failure;
    }

    /** It asks the source, and throws within a bounded time if that is down. */
    static void skip(Roster roster, String sourceId) {
        Input input = roster.input(sourceId).orElse(null);
        if (input == null || !(input.definition() instanceof SourceDefinition definition)) {
            return;
        }
        try (Source source = input.open(definition)) {
            String position = input.position();
            if (position != null) {
                input.moveTo(source.available(position, null));
            }
            for (Job job : roster.readersOf(sourceId)) {
                if (!job.common()) {
                    job.positions().computeIfPresent(sourceId, (id, behind) -> source.available(behind, position));
                    job.trouble().retryNow();
                }
            }
        }
    }
}
