package io.freshet.benchmarks;

import static java.util.Objects.requireNonNull;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Delta;
import io.freshet.engine.memory.MemoryBudget;
import io.freshet.engine.memory.Scratch;
import io.freshet.engine.row.Keys;
import io.freshet.engine.row.RowCodec;
import io.freshet.engine.state.PartitionState;
import io.freshet.engine.state.StateMap;
import io.freshet.engine.type.Schema;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Setup;

/** Stores a row under each of many text keys, in random order, and then looks each up. Keys are hashed each time. */
public class HashTableMicro extends Micro {
    private final List<BytesColumn> keys = new ArrayList<>();
    private final List<BytesColumn> values = new ArrayList<>();

    @Setup
    public void generate() {
        Schema schema = payments().schema();
        List<List<Object>> events = new ArrayList<>(events(payments(), rows));
        Collections.shuffle(events, new Random(1));
        for (Delta batch : batches(schema, events)) {
            keys.add((BytesColumn) batch.column(0));
            values.add(new RowCodec(schema.types()).encode(batch.columns(), batch.size()));
        }
    }

    @Benchmark
    public long freshet() throws IOException {
        return storeAndFind(Long.MAX_VALUE);
    }

    /** The budget is a tenth of the rows' bytes. */
    @Benchmark
    public long freshetSpilled() throws IOException {
        return storeAndFind(
                values.stream().mapToLong(batch -> batch.bytes().length).sum() / 10);
    }

    private long storeAndFind(long budget) throws IOException {
        try (PartitionState state = PartitionState.transientState(new Scratch(new MemoryBudget(budget), folder()))) {
            StateMap map = state.map("rows");
            for (int batch = 0; batch < keys.size(); batch++) {
                map.put(Keys.of(keys.get(batch)), values.get(batch));
            }
            long count = 0;
            for (BytesColumn batch : keys) {
                BytesColumn found = map.get(Keys.of(batch));
                count += found.nulls() == null ? found.size() : 0;
            }
            return checked(count);
        }
    }

    @Benchmark
    public long javaHashMap() {
        Map<String, byte[]> map = new HashMap<>();
        for (int batch = 0; batch < keys.size(); batch++) {
            BytesColumn stored = values.get(batch);
            for (int row = 0; row < stored.size(); row++) {
                map.put(
                        keys.get(batch).string(row),
                        Arrays.copyOfRange(stored.bytes(), stored.start(row), stored.end(row)));
            }
        }
        long count = 0;
        for (BytesColumn batch : keys) {
            BytesColumn.Builder found = new BytesColumn.Builder(batch.size());
            for (int row = 0; row < batch.size(); row++) {
                found.append(requireNonNull(map.get(batch.string(row))));
            }
            count += found.size();
        }
        return checked(count);
    }
}
