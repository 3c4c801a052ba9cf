package io.freshet.iceberg.edit;

import com.google.common.collect.Lists;
import io.freshet.engine.row.Keys;
import io.freshet.iceberg.read.FileReader;
import io.freshet.iceberg.read.ImageFiles;
import io.freshet.iceberg.read.LiveFile;
import io.freshet.iceberg.read.Positions;
import io.freshet.iceberg.read.RowBag;
import io.freshet.iceberg.read.TableImage;
import io.freshet.iceberg.schema.BoundColumn;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntPredicate;
import org.apache.iceberg.Table;

/**
 * Where the rows are that an edit takes out of one snapshot.
 *
 * @param emptied the files that lose all their live rows
 * @param positions by location, the rows that other files lose
 */
record Targets(List<LiveFile> emptied, Map<String, Positions> positions) {
    /**
     * Finds the rows, or nothing if one that the edit removes is not there. With a key, it reads the key columns of the
     * files whose statistics admit a match, and the other columns only of matches.
     */
    static Optional<Targets> find(Table table, TableImage image, Edit edit) {
        Targets targets = new Targets(new ArrayList<>(), new HashMap<>());
        List<Integer> key = edit.key();
        if (key == null && !edit.removes()) {
            return Optional.of(targets);
        }
        FileReader reader = new FileReader(table);
        List<BoundColumn> columns = BoundColumn.bind(edit.schema(), table);
        KeyRange range = new KeyRange(edit.changes(), key == null ? List.of() : key, columns);
        RowBag missing = edit.removals();
        for (LiveFile file : ImageFiles.of(table, image).all()) {
            if (!range.mayBeIn(file) || (key == null && missing.isEmpty())) {
                continue;
            }
            Positions live = reader.live(file);
            Positions found = key == null
                    ? live
                    : reader.select(
                            file,
                            Lists.transform(key, columns::get),
                            live,
                            keys -> range.mayBeIn(keys) ? edit.touches(keys) : row -> false);
            if (edit.removes()) {
                // By whole value even with a key, which another writer may have duplicated.
                found = reader.select(file, columns, found, rows -> {
                    Keys encoded = missing.encode(rows);
                    IntPredicate replaced = edit.replaces(rows);
                    return row -> missing.take(encoded, row) || replaced.test(row);
                });
            }
            targets.add(file, live, found);
        }
        return missing.isEmpty() ? Optional.of(targets) : Optional.empty();
    }

    private void add(LiveFile file, Positions live, Positions found) {
        if (found.isEmpty()) {
            return;
        }
        if (found.count() == live.count()) {
            emptied.add(file);
        } else {
            positions.put(file.location(), found);
        }
    }
}
