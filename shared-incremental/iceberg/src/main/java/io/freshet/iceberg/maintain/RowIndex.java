package io.freshet.iceberg.maintain;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.memory.Scratch;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.row.Keys;
import io.freshet.engine.row.RowCodec;
import io.freshet.engine.state.StateStore;
import io.freshet.engine.type.Schema;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;

/**
 * One partition's account of every live row of the table: those of the query's result, and the unclaimed ones, which
 * were in the table before the pipeline and equal no row that it has produced.
 *
 * <p>Rows are matched by their exact key and a 64-bit hash of their whole value.
 */
final class RowIndex {
    private final WriteSpec spec;
    private final List<Integer> keyColumns;
    private final List<Integer> hashedColumns;
    private final RowCodec keyCodec;
    private final RowCodec rowCodec;
    private final PositionIndex result;
    private final BagIndex unclaimed;
    private final Scratch scratch;
    private final Consumer<Places> delete;

    /** @param delete takes the rows at some places out of the table */
    RowIndex(WriteSpec spec, IndexShape shape, OperatorContext context, Consumer<Places> delete) {
        this.spec = spec;
        this.delete = delete;
        keyColumns = shape.keyColumns(spec.schema());
        hashedColumns = shape.hashedColumns(spec.schema());
        keyCodec = new RowCodec(spec.schema().select(keyColumns).types());
        rowCodec = new RowCodec(spec.schema().select(hashedColumns).types());
        StateStore state = context.state();
        result = spec.key() == null
                ? new BagIndex(state.multimap("rows"))
                : new KeyedIndex(state.map("keys"), !shape.stale());
        unclaimed = new BagIndex(state.multimap("unclaimed"));
        scratch = context.scratch();
    }

    /** Notes located rows as unclaimed. */
    void adopt(Delta located) {
        unclaimed.add(keys(located), placesOf(located, hashes(located), row -> true));
    }

    /**
     * Points the entries in replaced files at these located rows, and deletes the located rows that no entry wants: they
     * were taken away after the compaction read them. Returns how many entries moved.
     */
    int remap(Delta located, LongPredicate replaced) {
        Keys keys = keys(located);
        long[] hashes = hashes(located);
        Places old = result.remove(keys, hashes, replaced);
        Places places = placesOf(located, hashes, row -> !old.has(row) || old.adopted(row));
        int[] moved = old.rows(old::has);
        result.add(take(keys, moved), places.take(moved));

        int[] rest = old.rows(row -> !old.has(row));
        Keys restKeys = take(keys, rest);
        Places restPlaces = places.take(rest);
        Places oldUnclaimed = unclaimed.remove(restKeys, take(hashes, rest), replaced);
        int[] kept = oldUnclaimed.rows(oldUnclaimed::has);
        unclaimed.add(take(restKeys, kept), restPlaces.take(kept));
        delete.accept(restPlaces.take(oldUnclaimed.rows(row -> !oldUnclaimed.has(row))));
        return moved.length + kept.length;
    }

    /** Takes rows out of the result. While adopting, one that was claimed becomes unclaimed again. */
    void remove(Delta rows, boolean adopting) {
        Keys keys = keys(rows);
        Places places = result.remove(keys, hashes(rows), PositionIndex.ANY_FILE);
        for (int row = 0; row < rows.size(); row++) {
            if (!places.has(row)) {
                throw new FreshetException(
                        ErrorCode.CORRUPT,
                        "Cannot remove the row %s from table \"%s\", which does not hold it"
                                .formatted(describe(rows, row), spec.name()));
            }
        }
        if (adopting) {
            int[] returned = places.rows(places::adopted);
            unclaimed.add(take(keys, returned), places.take(returned));
            delete.accept(places.take(places.rows(row -> !places.adopted(row))));
        } else {
            delete.accept(places);
        }
    }

    /** Adds rows to the result. Those that equal no unclaimed row are stored. */
    void add(Delta rows, boolean adopting, Function<Delta, Optional<RowStore.Run>> store) {
        Keys keys = keys(rows);
        long[] hashes = hashes(rows);
        if (unclaimed.isEmpty()) {
            addNew(rows, keys, hashes, store);
            return;
        }
        Places equal = unclaimed.remove(keys, hashes, PositionIndex.ANY_FILE);
        int[] claimed = equal.rows(equal::has);
        insert(rows.take(claimed, claimed.length), take(keys, claimed), equal.take(claimed));
        int[] fresh = equal.rows(row -> !equal.has(row));
        if (fresh.length > 0) {
            addNew(rows.take(fresh, fresh.length), take(keys, fresh), take(hashes, fresh), store);
        }
        if (!adopting && spec.key() != null) {
            delete.accept(unclaimed.removeAll(keys));
        }
    }

    /** Follows memory rows to their file, and adds the rows that {@link #add} stored without learning where. */
    void written(Delta rows, int[] ordinals, RowStore.Run run) {
        Keys keys = keys(rows);
        long[] hashes = hashes(rows);
        Places to = Places.run(hashes, run.file(), run.firstPosition());
        Places.Builder from = new Places.Builder(rows.size());
        for (int row = 0; row < hashes.length; row++) {
            if (ordinals[row] != RowStore.UNPLACED) {
                from.add(hashes[row], Places.MEMORY, ordinals[row], false);
            }
        }
        if (from.size() == rows.size()) {
            result.move(keys, from.build(), to);
        } else if (from.size() == 0) {
            insert(rows, keys, to);
        } else {
            int[] moved = to.rows(row -> ordinals[row] != RowStore.UNPLACED);
            result.move(take(keys, moved), from.build(), to.take(moved));
            int[] fresh = to.rows(row -> ordinals[row] == RowStore.UNPLACED);
            insert(rows.take(fresh, fresh.length), take(keys, fresh), to.take(fresh));
        }
    }

    /** Ends an adoption: deletes the unclaimed rows or, if they may be foreign, those whose key the result has. */
    void sweep(boolean foreign) {
        if (!foreign) {
            unclaimed.drain(scratch, (keys, places) -> delete.accept(places));
        } else if (result instanceof KeyedIndex keyed) {
            unclaimed.drain(scratch, (keys, places) -> {
                Places rivals = keyed.get(keys);
                delete.accept(places.take(rivals.rows(rivals::has)));
                int[] kept = rivals.rows(row -> !rivals.has(row));
                unclaimed.add(take(keys, kept), places.take(kept));
            });
        }
    }

    void clear() {
        result.drain(scratch, (keys, places) -> {});
        unclaimed.drain(scratch, (keys, places) -> {});
    }

    private void addNew(Delta rows, Keys keys, long[] hashes, Function<Delta, Optional<RowStore.Run>> store) {
        store.apply(rows).ifPresent(run -> insert(rows, keys, Places.run(hashes, run.file(), run.firstPosition())));
    }

    private void insert(Delta rows, Keys keys, Places places) {
        int duplicate = result.add(keys, places);
        if (duplicate >= 0) {
            throw new FreshetException(
                    ErrorCode.INVALID_VALUE,
                    "Cannot write two rows with the key %s to table \"%s\""
                            .formatted(describe(rows, duplicate), spec.name()));
        }
    }

    private Keys keys(Delta rows) {
        return keyCodec.keys(rows.columns(keyColumns), rows.size());
    }

    /** A NULL is a zero byte, so without those at its end a row hashes as it did before it gained columns. */
    private long[] hashes(Delta rows) {
        BytesColumn encoded = rowCodec.encode(rows.columns(hashedColumns), rows.size());
        byte[] bytes = encoded.bytes();
        long[] hashes = new long[rows.size()];
        for (int row = 0; row < hashes.length; row++) {
            int start = encoded.start(row);
            int end = encoded.end(row);
            while (end > start && bytes[end - 1] == 0) {
                end--;
            }
            hashes[row] = Keys.hash(bytes, start, end);
        }
        return hashes;
    }

    private Places placesOf(Delta located, long[] hashes, IntPredicate adopted) {
        BytesColumn locations = (BytesColumn) located.column(spec.schema().size());
        LongColumn positions = (LongColumn) located.column(spec.schema().size() + 1);
        Places.Builder places = new Places.Builder(located.size());
        long file = 0;
        for (int row = 0; row < located.size(); row++) {
            if (row == 0 || !locations.sameBytes(row, locations, row - 1)) {
                file = Places.fileId(locations.string(row));
            }
            places.add(hashes[row], file, Math.toIntExact(positions.get(row)), adopted.test(row));
        }
        return places.build();
    }

    private String describe(Delta rows, int row) {
        Schema key = spec.schema().select(keyColumns);
        return JavaValues.row(key.types(), rows.columns(keyColumns), row).stream()
                .map(value ->
                        value instanceof byte[] bytes ? "\\x" + HexFormat.of().formatHex(bytes) : String.valueOf(value))
                .collect(Collectors.joining(", ", "(" + String.join(", ", key.names()) + ") = (", ")"));
    }

    private static Keys take(Keys keys, int[] rows) {
        return keys.take(rows, rows.length);
    }

    private static long[] take(long[] hashes, int[] rows) {
        return Arrays.stream(rows).mapToLong(row -> hashes[row]).toArray();
    }
}
