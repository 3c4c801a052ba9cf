package io.freshet.iceberg.edit;

import com.google.common.collect.Lists;
import io.freshet.engine.data.Delta;
import io.freshet.engine.row.Keys;
import io.freshet.engine.row.RowCodec;
import io.freshet.iceberg.read.FileReader;
import io.freshet.iceberg.read.KeyNumbers;
import io.freshet.iceberg.read.LiveFile;
import io.freshet.iceberg.read.Positions;
import io.freshet.iceberg.read.StagedFile;
import io.freshet.iceberg.schema.BoundColumn;
import io.freshet.iceberg.write.Offload;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.iceberg.io.FileIO;
import org.roaringbitmap.RoaringBitmap;

/**
 * Finds the rows that an upsert replaces, by data file. It holds one slice of the upsert's keys in memory, and reads the
 * key columns of some stretches of the table's files, where their statistics admit a match.
 *
 * @param written in order, so that the last row of a key wins
 * @param own whether it also finds the upsert's own rows that a later one replaces
 */
record KeySearch(
        FileIO io,
        FileReader reader,
        List<BoundColumn> key,
        List<UpsertWriter.Written> written,
        int slice,
        int slices,
        boolean own,
        List<Stretch> stretches)
        implements Offload.Task<Map<String, Positions>> {

    private static final int ROW_BITS = 40;

    /** The rows of a file from one position up to another. */
    record Stretch(LiveFile file, long start, long end) implements Serializable {}

    @Override
    public Map<String, Positions> run() {
        NewKeys keys = new NewKeys();
        for (int writer = 0; writer < written.size(); writer++) {
            keys.addFrom(writer);
        }
        Map<String, Positions> found = new HashMap<>();
        keys.replaced.forEach((location, positions) -> found.put(location, Positions.of(positions)));
        KeyRange range = new KeyRange(
                keys.columns, IntStream.range(0, key.size()).boxed().toList(), key);
        for (Stretch stretch : stretches) {
            if (range.mayBeIn(stretch.file())) {
                Positions among = Positions.range(stretch.start(), stretch.end());
                Positions matches = reader.select(stretch.file(), key, among, keys::contains);
                found.merge(stretch.file().location(), matches, Positions::union);
            }
        }
        return found;
    }

    private final class NewKeys {
        private final RowCodec codec = new RowCodec(Lists.transform(key, BoundColumn::type));
        private final KeyNumbers numbers = new KeyNumbers();
        private final List<Delta> columns = new ArrayList<>();
        private final Map<String, RoaringBitmap> replaced = new HashMap<>();
        /** By the number of a key, the turn and the place of its latest row. A turn is a writer and then a row's number. */
        private long[] turns = new long[0];

        private long[] places = new long[0];

        void addFrom(int writer) {
            KeyList list = written.get(writer).keys();
            if (list == null) {
                return;
            }
            list.read(io, (batch, newPlaces) -> {
                Keys keys = codec.keys(batch.columns(), batch.size());
                int[] mine = IntStream.range(0, batch.size())
                        .filter(row -> keys.group(row) % slices == slice)
                        .toArray();
                columns.add(mine.length == batch.size() ? batch : batch.take(mine, mine.length));
                for (int row : mine) {
                    add(keys, row, ((long) writer << ROW_BITS) + batch.weight(row), newPlaces.get(row));
                }
            });
        }

        private void add(Keys keys, int row, long turn, long place) {
            int known = numbers.size();
            int number = numbers.add(keys, row);
            if (!own) {
                return;
            }
            if (number == places.length) {
                places = Arrays.copyOf(places, 2 * number + 16);
                turns = Arrays.copyOf(turns, places.length);
            }
            if (turn < turns[number]) {
                replace(turn, place);
                return;
            }
            if (number < known) {
                replace(turns[number], places[number]);
            }
            turns[number] = turn;
            places[number] = place;
        }

        private void replace(long turn, long place) {
            if (place != KeyList.DELETED) {
                StagedFile file = written.get((int) (turn >> ROW_BITS)).files().get(KeyList.fileOf(place));
                replaced.computeIfAbsent(file.location(), unused -> new RoaringBitmap())
                        .add(KeyList.positionOf(place));
            }
        }

        IntPredicate contains(Delta batch) {
            Keys keys = codec.keys(batch.columns(), batch.size());
            return row -> numbers.find(keys, row) >= 0;
        }
    }
}
