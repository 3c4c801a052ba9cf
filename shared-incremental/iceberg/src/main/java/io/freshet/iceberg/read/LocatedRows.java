package io.freshet.iceberg.read;

import com.google.common.collect.Lists;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.source.Split;
import io.freshet.engine.source.SplitReader;
import io.freshet.engine.type.Schema;
import io.freshet.iceberg.schema.BoundColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.apache.iceberg.Table;

/**
 * The live rows of chosen data files, each followed by its file's location (VARCHAR) and its position (BIGINT). Weights
 * are 1, positions ascend within a file, and no delta spans two files.
 */
public final class LocatedRows {
    private LocatedRows() {}

    /** One split, in a lane of its own, for each committed or staged data file whose location is chosen; oldest first. */
    public static List<Split> splits(Table table, TableImage image, Predicate<String> chosen) {
        List<Split> splits = new ArrayList<>();
        for (LiveFile file : ImageFiles.of(table, image).all()) {
            if (chosen.test(file.location())) {
                splits.add(FileSplit.whole(splits.size(), file, null, false));
            }
        }
        return splits;
    }

    /** Readers of these columns, which are found by name. */
    public static SplitReader.Factory readers(Table table, Schema columns) {
        return new TableReader(new FileReader(table), BoundColumn.bind(columns, table), true);
    }

    /** Reads these files in the calling thread. */
    public static DeltaStream read(SplitReader.Factory readers, List<LiveFile> files) {
        List<Split> splits = Lists.transform(files, file -> FileSplit.whole(0, file, null, false));
        return readers.create().read(splits, error -> {});
    }

    /** Reads in the calling thread. */
    public static DeltaStream read(Table table, Schema columns, TableImage image, Predicate<String> chosen) {
        return readers(table, columns).create().read(splits(table, image, chosen), error -> {});
    }
}
