package io.freshet.iceberg.maintain;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Throwables;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Options;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.memory.MemoryBudget;
import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.iceberg.catalog.Lake;
import io.freshet.iceberg.schema.TableLayout;
import io.freshet.iceberg.write.LayoutCheck;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Interleaves steps, checkpoints, tasks, crashes, zombies, commit faults and compactions at random. The live image must
 * always equal a plain multiset, and the committed table must equal that multiset as of the epoch that the table names.
 */
class WriterProtocolTest extends TableFixture {
    private static final int ACTIONS = 90;

    private final Map<Long, Map<List<Object>, Long>> recordedRows = new HashMap<>();
    private final List<Task> zombies = new ArrayList<>();
    private Random random;
    private Mode mode;
    private boolean partitioned;
    private Pipeline pipeline;
    private Map<List<Object>, Long> rows = new LinkedHashMap<>();
    private Map<List<Object>, Long> initialRows = Map.of();
    private Map<List<Object>, Long> checkpointRows;
    private Pipeline.Saved unrecorded;
    private Pipeline.Saved durable;
    private Task task;
    private Runnable completion;
    private boolean caughtUp;
    private long nowMillis;
    private Snapshot checkedHead;

    static Stream<Arguments> runs() {
        int first = Integer.getInteger("seed", 0);
        return IntStream.range(first, first + Integer.getInteger("runs", 9))
                .mapToObj(seed -> Arguments.of(seed, Mode.values()[seed % 3], 2 + seed % 2, seed / 6 % 2 == 1));
    }

    @ParameterizedTest(name = "seed {0}, {1}, v{2}, partitioned {3}")
    @MethodSource("runs")
    void losesAndRepeatsNothing(int seed, Mode chosenMode, int formatVersion, boolean partitionedAndSorted) {
        random = new Random(seed * 0x9E3779B97F4A7C15L);
        mode = chosenMode;
        partitioned = partitionedAndSorted;
        budget = new MemoryBudget(random.nextBoolean() ? 64 << 20 : 128 << 10);
        if (seed % 4 == 3) {
            lake.close();
            Map<String, String> options =
                    Map.of("warehouse.path", home.resolve("storage").toString());
            lake = Lake.open(CatalogSpec.fromOptions(new Options("sink", options)));
        }
        createTable(
                partitioned
                        ? LayoutCheck.layout(SCHEMA, formatVersion, "name", "id DESC")
                        : TableLayout.plain(formatVersion));
        if (random.nextBoolean()) {
            start(mode, null).flush(List.of(randomChanges(), randomChanges()));
            initialRows = rows;
        }
        restart();
        for (int action = 0; action < ACTIONS; action++) {
            act();
            checkCommitted();
        }
        settle();
        assertThat(counts(other.rows())).isEqualTo(rows);
        assertThat(pipeline.maintained().publishedEpoch()).isEqualTo(pipeline.epoch());
        if (partitioned) {
            LayoutCheck.checkFiles(other.table());
            LayoutCheck.checkPruning(other.table(), "name");
        }
        for (FileScanTask file : other.files()) {
            assertThat(file.deletes()).hasSizeLessThan(2).allSatisfy(deletes -> {
                assertThat(deletes.content()).isEqualTo(FileContent.POSITION_DELETES);
                assertThat(deletes.format()).isEqualTo(formatVersion == 2 ? FileFormat.PARQUET : FileFormat.PUFFIN);
            });
        }
    }

    private void act() {
        if (partitioned && random.nextInt(30) == 0) {
            other.changeLayout(random);
        }
        int dice = random.nextInt(100);
        if (dice < 35) {
            step();
        } else if (dice < 50) {
            record();
        } else if (dice < 82) {
            advanceTask();
        } else if (dice < 88) {
            other.compact(random, 0.7);
        } else if (dice < 92) {
            faults.deliverLate();
            runZombie();
        } else if (dice < 97) {
            restart();
        } else if (durable != null) {
            // The index is checked against nothing but the record and the newest snapshot.
            other.compact();
            other.expireAllButNewest();
            task = null;
            zombies.clear();
            restart();
        }
    }

    private void step() {
        if (!pipeline.maintained().ready()) {
            advanceTask();
            return;
        }
        Map<List<Object>, Long> net = new HashMap<>(rows);
        List<Delta> changes = List.of(randomChanges(), randomChanges());
        net.replaceAll((row, count) -> -count);
        rows.forEach((row, count) -> net.merge(row, count, Long::sum));
        net.values().removeIf(count -> count == 0);
        caughtUp |= random.nextInt(3) == 0;
        boolean checkpoint = unrecorded == null && random.nextInt(3) > 0;

        List<Delta> output = pipeline.step(changes, caughtUp, checkpoint);

        assertThat(JavaValues.weights(SCHEMA.types(), output)).isEqualTo(net);
        if (caughtUp || initialRows.isEmpty()) {
            assertThat(pipeline.rows()).isEqualTo(rows);
        }
        if (checkpoint) {
            assertThat(pipeline.maintained().memoryRows()).isEmpty();
            unrecorded = pipeline.checkpoint();
            checkpointRows = new LinkedHashMap<>(rows);
            if (random.nextBoolean()) {
                record();
            }
        }
    }

    private void record() {
        if (unrecorded != null) {
            durable = unrecorded;
            unrecorded = null;
            recordedRows.put(durable.epoch(), checkpointRows);
            pipeline.maintained().recorded(durable.record());
        }
    }

    /** Takes a task one stage further, so that steps and records fall between its start, its I/O and its end. */
    private void advanceTask() {
        if (completion != null) {
            completion.run();
            completion = null;
        } else if (task != null) {
            FaultyOperations.Fault[] kinds = FaultyOperations.Fault.values();
            faults.failNext(kinds[random.nextBoolean() ? 0 : random.nextInt(kinds.length)]);
            faults.beforeNextCommit(random.nextInt(8) == 0 ? () -> other.compact(random, 0.7) : () -> {});
            try {
                completion = task.run();
            } catch (FreshetException | CommitStateUnknownException e) {
                assertThat(e).hasStackTraceContaining("injected");
                pipeline.maintained().taskFailed();
            }
            task = null;
        } else {
            nowMillis += 15_000;
            task = pipeline.maintained()
                    .nextTask(new Duties(true, true, true, nowMillis))
                    .orElse(null);
        }
        if ((task != null || completion != null) && random.nextInt(3) > 0) {
            advanceTask();
        }
    }

    private void runZombie() {
        if (!zombies.isEmpty()) {
            try {
                zombies.remove(random.nextInt(zombies.size())).run();
            } catch (FreshetException | CommitStateUnknownException e) {
                assertThat(Throwables.getStackTraceAsString(e)).containsAnyOf("injected", "another process maintains");
            }
        }
    }

    private void restart() {
        if (task != null) {
            zombies.add(task);
        }
        task = null;
        completion = null;
        unrecorded = null;
        rows = new LinkedHashMap<>(durable == null ? Map.of() : recordedRows.get(durable.epoch()));
        caughtUp = durable != null && durable.record().caughtUp();
        pipeline = start(mode.spec(), 1 + random.nextInt(3), durable);
    }

    private void settle() {
        while (task != null || completion != null) {
            advanceTask();
        }
        record();
        restart();
        pipeline.flush(List.of());
    }

    private void checkCommitted() {
        Snapshot head = head();
        Stamp stamp = Stamp.read(other.table().properties());
        boolean ours = durable != null
                && stamp != null
                && stamp.writer().equals(durable.record().base().writer());
        Map<List<Object>, Long> expected = ours ? recordedRows.get(stamp.epoch()) : initialRows;
        if (!Objects.equals(head, checkedHead)) {
            assertThat(counts(other.rows())).isEqualTo(expected);
            checkedHead = head;
        }
        MaintainedTable table = pipeline.maintained();
        if (durable != null && durable.record().caughtUp() && !table.unpublished()) {
            assertThat(recordedRows.get(durable.epoch())).isEqualTo(expected);
        }
        assertThat(table.publishedEpoch()).isLessThanOrEqualTo(durable == null ? -1 : durable.epoch());
    }

    /** Changes to few keys and values, with NULLs and repeats, in which a row may be taken away before it is added. */
    private Delta randomChanges() {
        List<List<Object>> changed = new ArrayList<>();
        List<Long> weights = new ArrayList<>();
        for (int count = random.nextInt(12); count > 0; count--) {
            int id = random.nextInt(25);
            List<Object> row = row(id == 0 ? null : id, random.nextInt(5) == 0 ? null : "v" + random.nextInt(2));
            for (List<Object> old : List.copyOf(rows.keySet())) {
                boolean sameKey = Objects.equals(old.get(0), row.get(0));
                if (sameKey && (mode == Mode.KEYED || (mode == Mode.KEYLESS && random.nextBoolean()))) {
                    long removed = 1 + random.nextLong(rows.get(old));
                    rows.compute(old, (same, copies) -> copies == removed ? null : copies - removed);
                    changed.add(0, old);
                    weights.add(0, -removed);
                }
            }
            if (random.nextInt(4) > 0) {
                long added = mode == Mode.KEYED ? 1 : 1 + random.nextInt(3);
                rows.merge(row, added, Long::sum);
                changed.add(row);
                weights.add(added);
            }
        }
        return new Delta(
                changed.size(),
                JavaValues.inserts(SCHEMA.types(), changed).columns(),
                weights.stream().mapToLong(Long::longValue).toArray());
    }

    private static Map<Object, Long> counts(List<Object> rows) {
        return rows.stream().collect(Collectors.groupingBy(row -> row, Collectors.counting()));
    }
}
