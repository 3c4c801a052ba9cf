package io.freshet.engine.data;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Structs, as one column for each member. The members of a NULL struct are NULL. */
public final class StructColumn extends Column {
    private final List<Column> fields;

    public StructColumn(int size, boolean @Nullable [] nulls, List<Column> fields) {
        super(size, nulls);
        this.fields = List.copyOf(fields);
    }

    public List<Column> fields() {
        return fields;
    }

    @Override
    public StructColumn take(int[] rows, int count) {
        return new StructColumn(
                count,
                takeNulls(rows, count),
                fields.stream().map(field -> field.take(rows, count)).toList());
    }

    @Override
    public long retainedBytes() {
        return baseBytes() + fields.stream().mapToLong(Column::retainedBytes).sum();
    }

    /** Builds a {@link StructColumn}: append one value to every member, then close the row. */
    public static final class Builder extends ColumnBuilder {
        private final List<ColumnBuilder> fields;

        public Builder(List<ColumnBuilder> fields, int capacity) {
            super(capacity);
            this.fields = List.copyOf(fields);
        }

        public List<ColumnBuilder> fields() {
            return fields;
        }

        public void closeStruct() {
            addRow();
        }

        @Override
        void appendValue(Column column, int row) {
            List<Column> source = ((StructColumn) column).fields;
            for (int field = 0; field < fields.size(); field++) {
                fields.get(field).appendFrom(source.get(field), row);
            }
            closeStruct();
        }

        @Override
        void appendFiller() {
            fields.forEach(ColumnBuilder::appendNull);
            closeStruct();
        }

        @Override
        void resize(int capacity) {}

        @Override
        void truncateChildren() {
            fields.forEach(field -> field.truncate(size()));
        }

        @Override
        public StructColumn build() {
            return new StructColumn(size(), nulls(), ColumnBuilder.build(fields));
        }
    }
}
