package io.freshet.engine.expand;

import io.freshet.engine.data.ArrayColumn;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.data.StructColumn;
import io.freshet.engine.operator.Step;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Type;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The result of a {@link SetReturning} for one delta. It is made as it is pulled, in batches of bounded rows and bytes. */
final class GeneratedRows implements DeltaStream {
    private static final long BATCH_BYTES = 4 << 20;

    private final SetReturning spec;
    private final Delta passed;
    private final List<Type> addedTypes;
    private final List<Generator> generators = new ArrayList<>();
    private int row = -1;
    private long ordinal;
    private long rowBytes;

    GeneratedRows(SetReturning spec, List<Integer> arguments, Delta input, ZoneId zone, Step step) {
        this.spec = spec;
        addedTypes = spec.addedColumns().stream().map(Field::type).toList();
        int next = 0;
        for (SetFunction function : spec.functions()) {
            List<Column> own = input.columns(arguments.subList(next, next + function.argumentCount()));
            next += own.size();
            generators.add(
                    function.form() == SetFunction.Form.SERIES
                            ? new Series(input.withColumns(own), function.type(), zone, step)
                            : new Elements((ArrayColumn) own.get(0), function.form() == SetFunction.Form.MEMBERS));
        }
        int[] none = new int[input.size()];
        Arrays.fill(none, -1);
        List<Column> columns = new ArrayList<>(input.columns());
        arguments.forEach(
                argument -> columns.set(argument, input.column(argument).take(none, none.length)));
        passed = input.withColumns(columns);
        openNextRow();
    }

    @Override
    public @Nullable Delta next() {
        if (row == passed.size()) {
            return null;
        }
        List<ColumnBuilder> added = ColumnBuilder.of(addedTypes, passed.size());
        List<List<ColumnBuilder>> byFunction = new ArrayList<>();
        int next = 0;
        for (SetFunction function : spec.functions()) {
            byFunction.add(added.subList(next, next + function.columns().size()));
            next += function.columns().size();
        }
        int[] rows = new int[Delta.BATCH_ROWS];
        int size = 0;
        for (long bytes = 0; row < passed.size() && size < rows.length && bytes < BATCH_BYTES; ) {
            boolean more = hasNext();
            if (more || (ordinal == 0 && spec.outer())) {
                rows[size++] = row;
                bytes += rowBytes;
                appendResults(byFunction);
                if (spec.ordinality() && !more) {
                    added.get(next).appendNull();
                } else if (spec.ordinality()) {
                    ((LongColumn.Builder) added.get(next)).append(ordinal + 1);
                }
                ordinal++;
            }
            if (!more) {
                openNextRow();
            }
        }
        Delta copies = passed.take(rows, size);
        List<Column> columns = new ArrayList<>(copies.columns());
        columns.addAll(ColumnBuilder.build(added));
        return copies.withColumns(columns);
    }

    private void appendResults(List<List<ColumnBuilder>> byFunction) {
        for (int function = 0; function < generators.size(); function++) {
            if (generators.get(function).hasNext()) {
                generators.get(function).appendNext(byFunction.get(function));
            } else {
                byFunction.get(function).forEach(ColumnBuilder::appendNull);
            }
        }
    }

    private boolean hasNext() {
        for (Generator generator : generators) {
            if (generator.hasNext()) {
                return true;
            }
        }
        return false;
    }

    private void openNextRow() {
        ordinal = 0;
        rowBytes = 0;
        if (++row < passed.size()) {
            for (Generator generator : generators) {
                generator.open(row);
            }
            for (Column column : passed.columns()) {
                rowBytes += bytes(column, row, row + 1);
            }
        }
    }

    private static long bytes(Column column, int from, int to) {
        long bytes = (long) Long.BYTES * (to - from);
        if (column instanceof BytesColumn texts) {
            bytes += texts.offsets()[to] - texts.offsets()[from];
        } else if (column instanceof ArrayColumn arrays) {
            bytes += bytes(arrays.elements(), arrays.offsets()[from], arrays.offsets()[to]);
        } else if (column instanceof StructColumn structs) {
            for (Column member : structs.fields()) {
                bytes += bytes(member, from, to);
            }
        }
        return bytes;
    }
}
