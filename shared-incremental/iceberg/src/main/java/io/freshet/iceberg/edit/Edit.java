package io.freshet.iceberg.edit;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.Delta;
import io.freshet.engine.row.Keys;
import io.freshet.engine.row.RowCodec;
import io.freshet.engine.type.Schema;
import io.freshet.iceberg.read.KeyNumbers;
import io.freshet.iceberg.read.RowBag;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A statement's changes, checked and sorted into the rows to remove and the rows to add. */
final class Edit {
    private final Schema schema;
    private final @Nullable List<Integer> key;
    private final List<Delta> changes;
    private final List<Delta> removals = new ArrayList<>();
    private final List<Delta> additions = new ArrayList<>();
    /** The keys of added rows have the lowest numbers; then come those that only removed rows have. */
    private final KeyNumbers keys = new KeyNumbers();

    private final int addedKeys;

    Edit(String table, Schema schema, @Nullable List<Integer> key, List<Delta> changes) {
        this.schema = schema;
        this.key = key;
        this.changes = changes;
        for (Delta delta : changes) {
            keep(removals, delta, row -> delta.weight(row) < 0);
            keep(additions, delta, row -> delta.weight(row) > 0);
        }
        if (key == null) {
            additions.replaceAll(Edit::expand);
            addedKeys = 0;
            return;
        }
        additions.forEach(delta -> checkKey(table, key, delta));
        keepLastOfEachKey();
        addedKeys = keys.size();
        for (Delta delta : removals) {
            Keys removed = keysOf(delta.withColumns(delta.columns(key)));
            IntStream.range(0, delta.size()).forEach(row -> keys.add(removed, row));
        }
    }

    Schema schema() {
        return schema;
    }

    @Nullable
    List<Integer> key() {
        return key;
    }

    List<Delta> changes() {
        return changes;
    }

    /** The rows to write, one copy of each whatever its weight. */
    List<Delta> additions() {
        return additions;
    }

    boolean removes() {
        return !removals.isEmpty();
    }

    /** A fresh bag of the rows to remove. */
    RowBag removals() {
        RowBag bag = new RowBag(schema.types());
        for (Delta delta : removals) {
            Keys rows = bag.encode(delta);
            for (int row = 0; row < delta.size(); row++) {
                bag.add(rows, row, -delta.weight(row));
            }
        }
        return bag;
    }

    /** For a batch of key columns: which rows have the key of a removed or an added row. */
    IntPredicate touches(Delta keyColumns) {
        Keys stored = keysOf(keyColumns);
        return row -> keys.find(stored, row) >= 0;
    }

    /** For a batch of whole rows: which have the key of an added row. */
    IntPredicate replaces(Delta rows) {
        if (key == null) {
            return row -> false;
        }
        Keys stored = keysOf(rows.withColumns(rows.columns(key)));
        return row -> {
            int number = keys.find(stored, row);
            return number >= 0 && number < addedKeys;
        };
    }

    private Keys keysOf(Delta keyColumns) {
        return new RowCodec(schema.select(requireNonNull(key)).types()).keys(keyColumns.columns(), keyColumns.size());
    }

    private void keepLastOfEachKey() {
        List<Delta> kept = new ArrayList<>();
        for (Delta delta : Lists.reverse(additions)) {
            Keys added = keysOf(delta.withColumns(delta.columns(requireNonNull(key))));
            BitSet last = new BitSet();
            for (int row = delta.size() - 1; row >= 0; row--) {
                int known = keys.size();
                last.set(row, keys.add(added, row) == known);
            }
            keep(kept, delta, last::get);
        }
        additions.clear();
        additions.addAll(Lists.reverse(kept));
    }

    private void checkKey(String table, List<Integer> columns, Delta rows) {
        for (int column : columns) {
            if (IntStream.range(0, rows.size()).anyMatch(rows.column(column)::isNull)) {
                throw new FreshetException(
                        ErrorCode.INVALID_VALUE,
                        "column \"%s\" of table \"%s\" is part of the primary key, so it cannot be NULL"
                                .formatted(schema.field(column).name(), table));
            }
        }
    }

    private static void keep(List<Delta> target, Delta delta, IntPredicate wanted) {
        int[] rows = IntStream.range(0, delta.size()).filter(wanted).toArray();
        if (rows.length > 0) {
            target.add(rows.length == delta.size() ? delta : delta.take(rows, rows.length));
        }
    }

    private static Delta expand(Delta delta) {
        long total = Arrays.stream(delta.weights(), 0, delta.size()).reduce(0, Math::addExact);
        if (total == delta.size()) {
            return delta;
        }
        int[] rows = new int[Math.toIntExact(total)];
        for (int row = 0, filled = 0; row < delta.size(); row++) {
            int end = filled + (int) delta.weight(row);
            Arrays.fill(rows, filled, end, row);
            filled = end;
        }
        return delta.take(rows, rows.length);
    }
}
