package io.freshet.cdc;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.engine.memory.Scratch;
import io.freshet.engine.stage.StageWork;
import io.freshet.engine.stage.StepFacts;
import io.freshet.runtime.Freshet;
import io.freshet.runtime.Host;
import io.freshet.runtime.Settings;
import io.freshet.runtime.Statistics;
import io.freshet.runtime.execute.StageExecutor;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import org.apache.iceberg.util.SerializationUtil;

/** Freshet in this process, on a local home. All that a stage takes is serialized first, as it is under Spark. */
public final class Follower implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(90);

    private static final Host HOST = new Host() {
        @Override
        public StageExecutor executor(int parallelism, Executor threads, Scratch scratch) {
            return new Serializing(Host.DEFAULT.executor(parallelism, threads, scratch));
        }
    };

    private record Serializing(StageExecutor local) implements StageExecutor {
        @Override
        public Outcome run(StepFacts facts, List<StageWork> stages) {
            return local.run(
                    facts,
                    stages.stream()
                            .map(work -> SerializationUtil.<StageWork>deserializeFromBytes(
                                    SerializationUtil.serializeToBytes(work)))
                            .toList());
        }

        @Override
        public int partitions() {
            return local.partitions();
        }

        @Override
        public boolean checkpointsEveryStep() {
            return local.checkpointsEveryStep();
        }

        @Override
        public void retain(Set<String> stageIds) {
            local.retain(stageIds);
        }

        @Override
        public void close() {
            local.close();
        }
    }

    private final Settings settings;
    private Freshet freshet;

    Follower(Path home, Map<String, String> values) {
        settings = Settings.of(home, values);
        freshet = Freshet.open(settings, HOST);
    }

    public Follower(Path home) {
        this(home, Map.of("parallelism", "3"));
    }

    /** Runs statements, and gives the last one's rows. */
    public List<List<String>> run(String... statements) {
        io.freshet.runtime.Session session = freshet.newSession();
        List<List<String>> rows = List.of();
        for (String statement : statements) {
            rows = session.execute(statement).text(session.timeZone());
        }
        return rows;
    }

    /** Checks that, after a FLUSH, a query gives here what it gives upstream. */
    void agrees(Upstream upstream, String query) throws Exception {
        assertThat(run("FLUSH", query)).as(query).isEqualTo(upstream.run(query));
    }

    Statistics statistics() {
        return freshet.statistics();
    }

    /** Stops, lets something happen, and starts again. */
    public void restart(Callable<?> meanwhile) throws Exception {
        freshet.close();
        meanwhile.call();
        freshet = Freshet.open(settings, HOST);
    }

    public static void await(String what, Callable<Boolean> condition) throws Exception {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (!condition.call()) {
            assertThat(deadline - System.nanoTime()).as("time left for " + what).isPositive();
            Thread.sleep(30);
        }
    }

    @Override
    public void close() {
        freshet.close();
    }
}
