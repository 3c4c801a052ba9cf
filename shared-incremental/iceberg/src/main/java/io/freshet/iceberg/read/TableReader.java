package io.freshet.iceberg.read;

import io.freshet.engine.data.Column;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.data.InputError;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.source.Split;
import io.freshet.engine.source.SplitReader;
import io.freshet.engine.type.Type;
import io.freshet.iceberg.schema.BoundColumn;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.roaringbitmap.IntIterator;

/**
 * Reads the splits of a table. It keeps nothing between calls, so it is its own factory.
 *
 * @param located whether each row is followed by its file's location and its position
 */
record TableReader(FileReader files, List<BoundColumn> columns, boolean located)
        implements SplitReader, SplitReader.Factory {
    @Override
    public SplitReader create() {
        return this;
    }

    @Override
    public DeltaStream read(List<Split> splits, Consumer<InputError> errors) {
        List<Type> types = columns.stream().map(BoundColumn::type).toList();
        return DeltaStream.concat(splits, split -> {
            if (split instanceof NetSplit net) {
                return net.read(types, this::open);
            }
            return split instanceof RewriteSplit rewrite ? rewrite.read(types, this::open) : open((FileSplit) split);
        });
    }

    private DeltaStream open(FileSplit split) {
        Positions positions = files.positions(split);
        DeltaStream rows = files.read(split.file(), columns, positions);
        if (located) {
            Column location = JavaValues.inserts(
                            List.of(Type.VARCHAR), List.of(List.of(split.file().location())))
                    .column(0);
            IntIterator remaining = positions.toBitmap().getIntIterator();
            return rows.map(delta -> locate(delta, location, remaining));
        }
        return split.removal() ? rows.map(Delta::negate) : rows;
    }

    private static Delta locate(Delta rows, Column location, IntIterator remaining) {
        long[] positions = new long[rows.size()];
        Arrays.setAll(positions, row -> remaining.next());
        List<Column> columns = new ArrayList<>(rows.columns());
        columns.add(location.take(new int[rows.size()], rows.size()));
        columns.add(new LongColumn(rows.size(), null, positions));
        return rows.withColumns(columns);
    }
}
