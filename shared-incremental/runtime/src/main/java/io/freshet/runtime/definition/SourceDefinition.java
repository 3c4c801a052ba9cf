package io.freshet.runtime.definition;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.plan.Watermark;
import io.freshet.engine.source.KeyedChanges;
import io.freshet.engine.source.SourceSpec;
import io.freshet.engine.type.Schema;
import io.freshet.sql.statement.ObjectKind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A source.
 *
 * @param start the position that its options named when it was created
 */
public record SourceDefinition(
        Header header,
        SourceSpec spec,
        String start,
        @Nullable Watermark watermark,
        Form form) implements Definition.Relation {
    /** What its readers give. Only a table that it feeds reads any but plain rows. */
    public enum Form {
        ROWS,
        KEYED,
        LOG
    }

    public SourceDefinition(Header header, SourceSpec spec, String start, @Nullable Watermark watermark) {
        this(header, spec, start, watermark, Form.ROWS);
    }

    @Override
    public SourceDefinition named(Header newHeader) {
        return new SourceDefinition(newHeader, spec.withName(newHeader.name()), start, watermark, form);
    }

    /** Refuses a source that only its tables can read. */
    public void requireRows() {
        if (form == Form.LOG) {
            throw new FreshetException(
                    ErrorCode.INVALID_STATEMENT,
                    "%s has no rows of its own; read one of its tables with CREATE TABLE t (*) FROM %s TABLE 'schema.table'"
                            .formatted(title(), header.name()));
        }
    }

    public SourceDefinition withSpec(SourceSpec newSpec) {
        return new SourceDefinition(header, newSpec, start, watermark, form);
    }

    @Override
    public boolean appendOnly() {
        return true;
    }

    @Override
    public ObjectKind kind() {
        return ObjectKind.SOURCE;
    }

    @Override
    public Schema columns() {
        return form == Form.KEYED ? KeyedChanges.schema(spec.schema()) : spec.schema();
    }

    @Override
    public @Nullable List<Integer> key() {
        return null;
    }
}
