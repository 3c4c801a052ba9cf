package io.freshet.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.io.FileStore;
import io.freshet.engine.plan.Plan;
import io.freshet.engine.row.DeltaCodec;
import io.freshet.engine.source.Split;
import io.freshet.engine.stage.Channel;
import io.freshet.engine.stage.Dataflow;
import io.freshet.engine.stage.Stage;
import io.freshet.engine.stage.StageWork;
import io.freshet.engine.stage.StateVersion;
import io.freshet.engine.stage.StepFacts;
import io.freshet.engine.type.Type;
import io.freshet.runtime.execute.StageExecutor;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** One plan on an executor, with no tables: changes go in as lists of rows, and its result is kept in memory. */
final class Pipeline implements AutoCloseable {
    private static final String OWNER = "view";

    /** Tasks may be serialized, so their files are found by name. */
    private static final Map<String, byte[]> FILES = new ConcurrentHashMap<>();

    private final Plan plan;
    private final StageExecutor executor;
    private final String prefix = UUID.randomUUID() + "/";
    private final Map<String, List<StateVersion>> versions = new HashMap<>();
    private final Map<List<String>, Long> result = new HashMap<>();
    private long epoch;

    Pipeline(Plan plan, StageExecutor executor) {
        this.plan = plan;
        this.executor = executor;
    }

    /** Takes the changes of each relation, and gives the whole result, sorted. */
    List<String> step(Map<String, Delta> changes, boolean thenRestart) {
        Dataflow dataflow = new Dataflow();
        Map<String, Dataflow.Feed> feeds = new HashMap<>();
        Map<String, List<Split>> splits = new HashMap<>();
        Dataflow.columnsRead(List.of(plan)).forEach((id, columns) -> {
            Delta delta = changes.get(id);
            feeds.put(id, new Dataflow.Feed(id, columns));
            List<Type> types = Lists.transform(columns, RandomOperatorsTest.COLUMNS.types()::get);
            splits.put(
                    id,
                    List.of(new Batch(
                            List.copyOf(types),
                            new DeltaCodec(types).encode(delta.withColumns(delta.columns(columns))))));
            dataflow.addSource(
                    id,
                    id,
                    () -> (own, errors) -> DeltaStream.of(
                            own.stream().map(split -> ((Batch) split).decode()).toList()));
        });
        List<Type> types = List.copyOf(plan.schema().types());
        dataflow.addPlan(OWNER, plan, feeds, new Channel("result", 0, types, List.of()));
        dataflow.addStage(
                "result",
                OWNER,
                context -> (step, inputs) -> {
                    step.report(new Batch(
                            types,
                            new DeltaCodec(types)
                                    .encode(Delta.concat(types, inputs.get(0).toList()))));
                    return DeltaStream.empty();
                },
                1);
        List<StageWork> stages =
                dataflow.stages().stream().map(stage -> work(stage, splits)).toList();
        boolean checkpoint = thenRestart || executor.checkpointsEveryStep();
        StageExecutor.Outcome outcome =
                executor.run(new StepFacts(++epoch, 0, checkpoint, new Store(), prefix), stages);
        outcome.failures().values().forEach(failure -> {
            throw new AssertionError("A stage failed", failure);
        });
        for (StageWork work : stages) {
            List<StateVersion> own =
                    versions.computeIfAbsent(work.stage().id(), unused -> new ArrayList<>(work.versions()));
            outcome.reportsOf(work.stage().id()).forEach(report -> own.set(report.partition(), report.version()));
        }
        outcome.reportsOf("result").forEach(report -> take(((Batch) report.report()).decode()));
        if (thenRestart) {
            executor.retain(Set.of());
        }
        assertThat(result.values()).as("weights").allMatch(weight -> weight > 0);
        if (plan.key() != null) {
            assertThat(rows().map(row -> plan.key().stream().map(row::get).toList()))
                    .as("the inferred key")
                    .doesNotHaveDuplicates();
        }
        return rows().map(Rows::line).sorted().toList();
    }

    private Stream<List<String>> rows() {
        return result.entrySet().stream()
                .flatMap(row -> Collections.nCopies(row.getValue().intValue(), row.getKey()).stream());
    }

    private StageWork work(Stage stage, Map<String, List<Split>> splits) {
        List<StateVersion> known = versions.get(stage.id());
        return stage.source() || known == null
                ? StageWork.fresh(
                        stage, splits.getOrDefault(stage.id(), List.of()), !stage.source(), executor.partitions())
                : new StageWork(stage, false, true, List.of(), null, List.copyOf(known));
    }

    private void take(Delta delta) {
        List<List<String>> rows = new Result("", plan.schema(), List.of(delta), List.of()).text(ZoneOffset.UTC);
        for (int row = 0; row < delta.size(); row++) {
            assertThat(delta.weight(row) >= 0 || !plan.appendOnly())
                    .as("an append-only plan only adds")
                    .isTrue();
            result.merge(rows.get(row), delta.weight(row), Long::sum);
        }
        result.values().removeIf(weight -> weight == 0);
    }

    @Override
    public void close() {
        executor.close();
        FILES.keySet().removeIf(location -> location.startsWith(prefix));
    }

    private record Batch(List<Type> types, byte[] encoded) implements Split {
        Delta decode() {
            return new DeltaCodec(types).decode(encoded);
        }

        @Override
        public int lane() {
            return 0;
        }
    }

    private record Store() implements FileStore {
        @Override
        public OutputStream create(String location) {
            return new ByteArrayOutputStream() {
                @Override
                public void close() {
                    FILES.put(location, toByteArray());
                }
            };
        }

        @Override
        public InputStream open(String location, long offset) {
            byte[] bytes = FILES.get(location);
            return new ByteArrayInputStream(bytes, (int) offset, bytes.length);
        }

        @Override
        public void delete(String location) {
            FILES.remove(location);
        }
    }
}
