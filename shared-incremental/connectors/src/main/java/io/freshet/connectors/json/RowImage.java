package io.freshet.connectors.json;

import static java.util.Objects.requireNonNull;

import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds a table's columns in a checked JSON object, and converts them. */
final class RowImage {
    private final Schema schema;
    private final @Nullable String member;
    private final JsonScanner scanner = new JsonScanner();
    private final ObjectScanner members;
    private final @Nullable ValueReader[] readers;
    private @Nullable ValueForms forms;

    /** An image that is the whole payload, or else this member of it. */
    RowImage(Schema schema, @Nullable String member) {
        this.schema = schema;
        this.member = member;
        members = new ObjectScanner(
                schema.fields(), IntStream.range(0, schema.size()).boxed().toList());
        readers = new ValueReader[schema.size()];
    }

    @SuppressWarnings("ReferenceEquality")
    void open(Payload payload, int start, int end) {
        if (payload.forms() != forms) {
            forms = payload.forms();
            Arrays.fill(readers, null);
        }
        scanner.open(payload.bytes, start, end);
        members.scan(scanner);
    }

    boolean has(int column) {
        return members.has(column);
    }

    /** Whether the message has a schema for this row, and neither that nor the row has the column. */
    boolean isUndeclared(int column) {
        if (has(column)) {
            return false;
        }
        ValueForms row = rowForms();
        return row.schema() != null && row.field(schema.field(column).name()).schema() == null;
    }

    private ValueForms rowForms() {
        ValueForms whole = requireNonNull(forms);
        return member == null ? whole : whole.field(member);
    }

    boolean isNull(int column) {
        return members.token(column) == Token.NULL;
    }

    /** Whether a column's value is written exactly so. */
    boolean is(int column, byte[] text, int start, int end) {
        return !isNull(column)
                && Arrays.equals(scanner.bytes, members.start(column), members.end(column), text, start, end);
    }

    boolean isSame(int column, RowImage other) {
        return !other.isNull(column)
                && is(column, other.scanner.bytes, other.members.start(column), other.members.end(column));
    }

    /** As {@link ValueReader#read}. */
    @Nullable
    String read(int column, ColumnBuilder builder) {
        ValueReader reader = readers[column];
        if (reader == null) {
            Field field = schema.field(column);
            reader = rowForms().field(field.name()).reader(field.type());
            readers[column] = reader;
        }
        return reader.read(members.token(column), scanner.bytes, members.start(column), members.end(column), builder);
    }
}
