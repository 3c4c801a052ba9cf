package io.freshet.iceberg.maintain;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.engine.memory.Scratch;
import io.freshet.iceberg.catalog.TableChange;
import io.freshet.iceberg.catalog.Transactions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class JointCommitTest extends TableFixture {
    private final List<Table> tables = new ArrayList<>();
    private final List<Pipeline> writers = new ArrayList<>();

    @BeforeEach
    void create() {
        for (String name : List.of("a", "b", "c")) {
            TableIdentifier identifier = TableIdentifier.of("public", name);
            Table table = lake.create(identifier, SCHEMA, null, 2, Map.of());
            tables.add(lake.load(identifier).orElseThrow());
            Pipeline writer = new Pipeline(table, Mode.KEYED.spec(), new Scratch(budget, home), 1, null);
            writers.add(writer);
            writer.flush(List.of(plus(row(1, "old"), row(2, "kept"))));
            writer.record(List.of(minus(row(1, "old")), plus(row(1, "new"))));
        }
    }

    @AfterEach
    void closeWriters() {
        writers.forEach(Pipeline::close);
    }

    @Test
    void theFirstTaskToRunCommitsEveryTable() {
        List<Task> tasks = tasks();

        tasks.get(1).run().run();
        tables.forEach(table -> assertThat(rows(table)).containsExactlyInAnyOrder(row(1, "new"), row(2, "kept")));
        tasks.get(0).run().run();
        tasks.get(2).run().run();

        assertThat(writers).noneMatch(writer -> writer.maintained().unpublished());
        tables.forEach(table -> assertThat(table.snapshots()).hasSize(2));
    }

    @Test
    void aTableThatCannotBeWrittenHoldsNoOtherBack() {
        tables.get(0).refresh();
        new OtherEngine(tables.get(0), SCHEMA).insert(List.of(row(9, "foreign")));
        List<Task> tasks = tasks();

        assertThatThrownBy(tasks.get(0)::run).hasMessageContaining("changed by another writer");
        assertThat(rows(tables.get(1))).contains(row(1, "new"));
        assertThat(rows(tables.get(2))).contains(row(1, "new"));
    }

    @Test
    void aTableThatHangsInItsDraftIsLeftToCommitByItself() {
        List<Task> own = new ArrayList<>(ownTasks());
        JointCommit.Part slow = (JointCommit.Part) own.get(0);
        CompletableFuture<String> begun = new CompletableFuture<>();
        CompletableFuture<String> answer = new CompletableFuture<String>().orTimeout(1, TimeUnit.MINUTES);
        own.set(0, new JointCommit.Part() {
            @Override
            public Optional<Draft> draft() {
                begun.complete("");
                answer.join();
                return slow.draft();
            }

            @Override
            public Runnable run() {
                return slow.run();
            }
        });
        List<Task> tasks = JointCommit.of(own);
        CompletableFuture<Runnable> hanging = CompletableFuture.supplyAsync(tasks.get(0)::run);
        begun.join();

        tasks.get(1).run().run();
        tasks.get(2).run().run();

        assertThat(writers).map(writer -> writer.maintained().unpublished()).containsExactly(true, false, false);
        answer.complete("");
        hanging.join().run();
        tables.forEach(table -> assertThat(rows(table)).containsExactlyInAnyOrder(row(1, "new"), row(2, "kept")));
    }

    @Test
    void ofRacingTransactionsOneChangesAllItsTablesAndTheOthersNone() {
        Transactions catalog = lake.transactions().orElseThrow();
        for (int round = 0; round < 10; round++) {
            List<TableMetadata> bases = tables.stream()
                    .map(table -> PinnedOperations.operationsOf(table).refresh())
                    .toList();
            List<CompletableFuture<String>> racers = new ArrayList<>();
            for (int racer = 0; racer < 3; racer++) {
                String mark = round + "/" + racer;
                // Each leaves out one table, so that a loser can meet the conflict at its second.
                List<TableChange> changes = Stream.of(racer, (racer + 1) % 3)
                        .map(index -> new TableChange(
                                Transactions.of(tables.get(index)).orElseThrow().identifier(),
                                bases.get(index),
                                TableMetadata.buildFrom(bases.get(index))
                                        .setProperties(Map.of("mark", mark))
                                        .build()))
                        .toList();
                racers.add(CompletableFuture.runAsync(() -> catalog.commit(changes))
                        .handle((done, failure) -> failure == null ? mark : ""));
            }
            List<String> winners = racers.stream()
                    .map(CompletableFuture::join)
                    .filter(mark -> !mark.isEmpty())
                    .toList();
            tables.forEach(Table::refresh);
            String prefix = round + "/";

            assertThat(winners).hasSize(1);
            assertThat(tables.stream()
                            .map(table -> table.properties().getOrDefault("mark", ""))
                            .filter(mark -> mark.startsWith(prefix)))
                    .containsExactly(winners.get(0), winners.get(0));
        }
    }

    private List<Task> tasks() {
        return JointCommit.of(ownTasks());
    }

    private List<Task> ownTasks() {
        return writers.stream()
                .map(writer -> writer.maintained().nextTask(Pipeline.PUBLISH).orElseThrow())
                .toList();
    }

    private static List<Object> rows(Table table) {
        return new OtherEngine(table, SCHEMA).rows();
    }
}
