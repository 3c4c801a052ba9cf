package io.freshet.runtime.query;

import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.data.InputError;
import io.freshet.engine.source.Source;
import io.freshet.engine.source.Split;
import io.freshet.engine.source.SplitReader;
import io.freshet.engine.type.Schema;
import io.freshet.iceberg.read.TableImage;
import io.freshet.iceberg.read.TableSource;
import io.freshet.runtime.definition.SourceDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * The rows that a one-off query finds in one relation.
 *
 * @param readers for some columns of the relation, what reads the splits
 * @param memory further rows, with all columns
 */
public record FixedInput(Function<List<Integer>, SplitReader.Factory> readers, List<Split> splits, List<Delta> memory) {
    public static FixedInput of(List<Delta> rows) {
        return new FixedInput(columns -> () -> (splits, errors) -> DeltaStream.empty(), List.of(), rows);
    }

    /** Some columns of all rows, read on the caller's thread. */
    DeltaStream read(List<Integer> columns, Consumer<InputError> badInput) {
        SplitReader reader = readers.apply(columns).create();
        DeltaStream held = DeltaStream.of(memory).map(delta -> delta.withColumns(delta.columns(columns)));
        return closing(
                DeltaStream.concat(List.of(reader.read(splits, badInput), held), stream -> stream), reader::close);
    }

    /** The same rows, whose closing also frees something else. */
    public static DeltaStream closing(DeltaStream rows, Runnable release) {
        return new DeltaStream() {
            @Override
            public @Nullable Delta next() {
                return rows.next();
            }

            @Override
            public void close() {
                try {
                    rows.close();
                } finally {
                    release.run();
                }
            }
        };
    }

    /** All that a source still holds. Its readers need the source to stay open. */
    public static FixedInput of(Source source, SourceDefinition definition, Consumer<String> notices) {
        String from = source.available(definition.start(), null);
        if (source.backlog(definition.start(), from) > 0) {
            notices.accept("the oldest messages of " + definition.title() + " have expired, and are not in the result");
        }
        return of(source, from, source.end());
    }

    /** All that a source holds between two positions. */
    public static FixedInput of(Source source, String from, String to) {
        List<Split> splits = new ArrayList<>();
        String position = from;
        while (source.backlog(position, to) > 0) {
            Source.Range range = source.next(position, to, Long.MAX_VALUE);
            splits.addAll(range.splits());
            position = range.end();
        }
        return new FixedInput(source::readers, splits, List.of());
    }

    public static FixedInput of(Table table, Schema columns, TableImage image, List<Delta> memory) {
        FixedInput files = of(
                new TableSource(table, columns, () -> image, false, false),
                TableSource.EMPTY,
                TableSource.position(image));
        return new FixedInput(files.readers, files.splits, memory);
    }
}
