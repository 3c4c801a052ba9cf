package io.freshet.engine.aggregate;

import io.freshet.engine.data.ArrayColumn;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.type.Type;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** An aggregate whose result holds all of a group's values: in the call's order, and then in their own. */
enum Listing implements AggregateFunction {
    ARRAY_AGG {
        @Override
        public Optional<Type> resultType(List<Type> arguments) {
            return arguments.size() == 1 ? Optional.of(Type.array(arguments.get(0))) : Optional.empty();
        }

        @Override
        public boolean skipsNull(int argument) {
            return false;
        }

        @Override
        void append(List<Column> values, long[] copies, ColumnBuilder result) {
            ArrayColumn.Builder array = (ArrayColumn.Builder) result;
            for (int row = 0; row < copies.length; row++) {
                for (long copy = 0; copy < copies[row]; copy++) {
                    array.elements().appendFrom(values.get(0), row);
                }
            }
            array.closeArray();
        }
    },
    /** Each value but the first comes after its own row's delimiter. */
    STRING_AGG {
        @Override
        public Optional<Type> resultType(List<Type> arguments) {
            return Stream.of(Type.VARCHAR, Type.VARBINARY)
                    .filter(type -> arguments.equals(List.of(type, type)))
                    .findFirst();
        }

        @Override
        public boolean skipsNull(int argument) {
            return argument == 0;
        }

        @Override
        void append(List<Column> values, long[] copies, ColumnBuilder result) {
            BytesColumn texts = (BytesColumn) values.get(0);
            BytesColumn delimiters = (BytesColumn) values.get(1);
            ByteArrayOutputStream joined = new ByteArrayOutputStream();
            for (int row = 0; row < copies.length; row++) {
                for (long copy = 0; copy < copies[row]; copy++) {
                    if ((row > 0 || copy > 0) && !delimiters.isNull(row)) {
                        joined.write(delimiters.bytes(), delimiters.start(row), delimiters.length(row));
                    }
                    joined.write(texts.bytes(), texts.start(row), texts.length(row));
                }
            }
            ((BytesColumn.Builder) result).append(joined.toByteArray());
        }
    };

    /** Appends the result for these rows of arguments, of which there is at least one. */
    abstract void append(List<Column> values, long[] copies, ColumnBuilder result);

    @Override
    public boolean followsOrder() {
        return true;
    }

    @Override
    public boolean keepsValues(boolean appendOnly) {
        return true;
    }

    @Override
    public Accumulator accumulator(Binding binding) {
        return new ListedValues(this, binding);
    }
}
