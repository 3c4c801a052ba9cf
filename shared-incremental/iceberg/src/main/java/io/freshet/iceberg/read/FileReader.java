package io.freshet.iceberg.read;

import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.row.Keys;
import io.freshet.iceberg.schema.BoundColumn;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.RoaringBitmap;

/** Reads the rows of a table's data files, and works out which of them are deleted. */
public final class FileReader implements Serializable {
    private static final long serialVersionUID = 1L;

    private final FileIO io;
    private final @Nullable NameMapping mapping;

    public FileReader(Table table) {
        io = table.io();
        String json = table.properties().get(TableProperties.DEFAULT_NAME_MAPPING);
        mapping = json == null ? null : NameMappingParser.fromJson(json);
    }

    /** Chooses among the rows of a batch. */
    @FunctionalInterface
    public interface RowTest {
        /** The test for this batch's rows, which is put to each of them once, in order. */
        IntPredicate of(Delta rows);
    }

    /** The rows at these positions, in order, deleted or not. */
    public DeltaStream read(LiveFile file, List<BoundColumn> columns, Positions positions) {
        return FileScan.open(io, file.file(), columns, file.identityValues(), mapping, positions.toBitmap());
    }

    /** Those of the positions whose rows pass a test on these columns. */
    public Positions select(LiveFile file, List<BoundColumn> columns, Positions among, RowTest test) {
        IntIterator positions = among.toBitmap().getIntIterator();
        RoaringBitmap passed = new RoaringBitmap();
        read(file, columns, among).forEach(rows -> {
            IntPredicate passes = test.of(rows);
            for (int row = 0; row < rows.size(); row++) {
                int position = positions.next();
                if (passes.test(row)) {
                    passed.add(position);
                }
            }
        });
        return Positions.of(passed);
    }

    /** The positions of a file's live rows. */
    public Positions live(LiveFile file) {
        return surviving(file, file.deletions(), Positions.range(0, file.rows()).minus(file.deleted()));
    }

    Positions positions(FileSplit split) {
        LiveFile file = split.file();
        LiveFile unless = split.unless();
        Positions positions = Positions.range(split.start(), split.end()).minus(file.deleted());
        if (unless != null) {
            Positions kept = surviving(file, unless.deletionsNotIn(file), positions.minus(unless.deleted()));
            positions = positions.minus(kept);
        }
        return surviving(file, file.deletions(), positions);
    }

    private Positions deletedByPosition(LiveFile file, List<Deletion> deletions) {
        Positions deleted = Positions.NONE;
        for (Deletion deletion : deletions) {
            if (deletion.byPosition()) {
                deleted = deleted.union(DeleteFiles.positions(io, deletion.file(), file.location()));
            }
        }
        return deleted;
    }

    private Positions surviving(LiveFile file, List<Deletion> deletions, Positions among) {
        if (among.isEmpty()) {
            return among;
        }
        Positions live = among.minus(deletedByPosition(file, deletions));
        Map<List<BoundColumn>, List<Deletion>> byKeys = deletions.stream()
                .filter(deletion -> !deletion.byPosition())
                .collect(Collectors.groupingBy(Deletion::keys));
        for (Map.Entry<List<BoundColumn>, List<Deletion>> group : byKeys.entrySet()) {
            KeyNumbers[] deleted = group.getValue().stream()
                    .map(deletion -> DeleteFiles.keys(io, deletion))
                    .toArray(KeyNumbers[]::new);
            live = select(file, group.getKey(), live, rows -> {
                Keys keys = DeleteFiles.encode(group.getKey(), rows);
                return row -> isInNone(deleted, keys, row);
            });
        }
        return live;
    }

    private static boolean isInNone(KeyNumbers[] sets, Keys keys, int row) {
        for (KeyNumbers set : sets) {
            if (set.find(keys, row) >= 0) {
                return false;
            }
        }
        return true;
    }
}
