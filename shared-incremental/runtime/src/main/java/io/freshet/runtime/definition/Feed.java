package io.freshet.runtime.definition;

import io.freshet.engine.capture.Capture;
import io.freshet.sql.statement.ObjectKind;
import org.jspecify.annotations.Nullable;

/**
 * Where a table gets its rows, if a connector fills it.
 *
 * @param kind what its CREATE called it: a table or a source
 * @param source the source that it alone reads, and that has no name of its own; absent if it reads a shared one
 * @param capture what it takes from a database's log, if that is its source
 */
public record Feed(
        ObjectKind kind,
        @Nullable SourceDefinition source,
        @Nullable Capture capture) {
    public Feed withSource(@Nullable SourceDefinition newSource) {
        return new Feed(kind, newSource, capture);
    }

    public Feed withCapture(Capture newCapture) {
        return new Feed(kind, source, newCapture);
    }

    /** Its own source has the table's header under another id, and so is renamed and paused with it. */
    Feed named(Definition.Header header) {
        return source == null ? this : withSource(source.named(header.withId(source.id())));
    }
}
