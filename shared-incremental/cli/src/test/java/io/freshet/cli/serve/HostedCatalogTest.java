package io.freshet.cli.serve;

import static io.freshet.cli.serve.Server.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableCommit;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NamespaceNotEmptyException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The embedded catalog through Iceberg's own REST client. */
@Timeout(300)
class HostedCatalogTest {
    private static final int RACES = Integer.getInteger("races", 100);
    private static final Schema COLUMNS = new Schema(Types.NestedField.optional(1, "n", Types.LongType.get()));

    private static Server server;
    private static Connection sql;
    private static RESTCatalog catalog;

    @BeforeAll
    static void start(@TempDir Path home) throws Exception {
        server = new Server(home);
        sql = server.connect();
        catalog = new RESTCatalog();
        catalog.initialize("hosted", Map.of("uri", server.address("/catalog/").toString(), "warehouse", "any-name"));
    }

    @AfterAll
    static void stop() throws SQLException, IOException {
        catalog.close();
        sql.close();
        server.close();
    }

    /** In each race two writers share one of their two tables, so exactly one wins. The loser's other table must stay as it was. */
    @Test
    void twoHundredRacedTransactionsLoseAndTearNothing() throws Exception {
        catalog.createNamespace(Namespace.of("race"));
        List<TableIdentifier> names = Stream.of("left", "shared", "right")
                .map(name -> TableIdentifier.of("race", name))
                .toList();
        names.forEach(name -> catalog.createTable(name, COLUMNS));
        List<List<Long>> expected = List.of(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        CyclicBarrier start = new CyclicBarrier(2);
        ExecutorService writers = Executors.newFixedThreadPool(2);
        try {
            for (long race = 1; race <= RACES; race++) {
                List<TableMetadata> bases =
                        names.stream().map(HostedCatalogTest::metadata).toList();
                List<Future<Boolean>> outcomes = new ArrayList<>();
                for (int writer = 0; writer < 2; writer++) {
                    long id = 2 * race + writer;
                    List<TableCommit> commits = Stream.of(2 * writer, 1)
                            .map(table -> addSnapshot(names.get(table), bases.get(table), id))
                            .toList();
                    outcomes.add(writers.submit(() -> {
                        start.await();
                        return tryCommit(commits);
                    }));
                }
                assertThat(outcomes.get(0).get())
                        .as("race %d", race)
                        .isNotEqualTo(outcomes.get(1).get());
                int winner = outcomes.get(0).get() ? 0 : 1;
                expected.get(2 * winner).add(2 * race + winner);
                expected.get(1).add(2 * race + winner);
            }
        } finally {
            writers.shutdown();
        }
        for (int table = 0; table < names.size(); table++) {
            assertThat(metadata(names.get(table)).snapshots())
                    .extracting(Snapshot::snapshotId)
                    .isEqualTo(expected.get(table));
        }
    }

    @Test
    void aTransactionWithAMissingTableChangesNoOther() {
        catalog.createNamespace(Namespace.of("partial"));
        TableIdentifier name = TableIdentifier.of("partial", "t");
        catalog.createTable(name, COLUMNS);
        TableMetadata base = metadata(name);

        assertThatThrownBy(() -> catalog.commitTransaction(
                        addSnapshot(name, base, 1), addSnapshot(TableIdentifier.of("partial", "gone"), base, 1)))
                .hasMessageContaining("gone");
        assertThat(metadata(name).snapshots()).isEmpty();
    }

    @Test
    void tablesAreCreatedRenamedAndDroppedWithIcebergsErrors() throws SQLException {
        Namespace namespace = Namespace.of("my lake");
        TableIdentifier first = TableIdentifier.of(namespace, "a+b é");
        TableIdentifier second = TableIdentifier.of(namespace, "second");
        catalog.createNamespace(namespace);
        catalog.buildTable(first, COLUMNS).createTransaction().commitTransaction();
        assertThatThrownBy(() -> catalog.createTable(first, COLUMNS)).isInstanceOf(AlreadyExistsException.class);
        catalog.renameTable(first, second);
        assertThatThrownBy(() -> catalog.loadTable(first)).isInstanceOf(NoSuchTableException.class);
        assertThat(catalog.listTables(namespace)).containsExactly(second);
        assertThat(run(sql, "SELECT count(n) FROM \"my lake\".second")).containsExactly("0");
        assertThatThrownBy(() -> catalog.dropNamespace(namespace)).isInstanceOf(NamespaceNotEmptyException.class);
        assertThat(catalog.dropTable(second, false) && catalog.dropNamespace(namespace))
                .isTrue();
    }

    @Test
    void aNameThatIsNoFolderIsRefusedWhereverATableGetsOne() {
        catalog.createNamespace(Namespace.of("names"));
        TableIdentifier good = TableIdentifier.of("names", "good");
        TableIdentifier bad = TableIdentifier.of("names", "../bad");
        catalog.createTable(good, COLUMNS);
        assertThatThrownBy(() -> catalog.createTable(bad, COLUMNS)).hasMessageContaining("cannot be a name");
        assertThatThrownBy(() -> catalog.renameTable(good, bad)).hasMessageContaining("cannot be a name");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"", "null", "[", "{}", "{\"namespace\": 1}", "{\"namespace\": []}", "{\"table-changes\": [{}]}"})
    void aMalformedRequestIsABadRequest(String body) throws Exception {
        for (String path : List.of("namespaces", "transactions/commit", "tables/rename")) {
            HttpResponse<String> response = server.send(HttpRequest.newBuilder(server.address("/catalog/v1/" + path))
                    .POST(HttpRequest.BodyPublishers.ofString(body)));
            assertThat(response.statusCode()).as(response.body()).isEqualTo(400);
        }
    }

    @Test
    void freshetItselfWritesThroughTheHostedCatalog() throws SQLException {
        run(sql, """
                CREATE CONNECTION hosted WITH (type = 'iceberg', catalog.type = 'rest', catalog.uri = '%s', warehouse.path = 'any-name');
                SET iceberg_engine_connection = 'public.hosted';
                CREATE TABLE t (n INT);
                CREATE MATERIALIZED VIEW v AS SELECT sum(n) AS total FROM t;
                CREATE TABLE copy (total BIGINT) ENGINE = iceberg;
                INSERT INTO copy SELECT * FROM v;
                INSERT INTO t VALUES (1), (2);
                FLUSH""".formatted(server.address("/catalog/")));
        assertThat(run(sql, "SELECT * FROM copy")).containsExactly("3");
        assertThat(catalog.loadTable(TableIdentifier.of("public", "copy"))
                        .currentSnapshot()
                        .summary())
                .containsKey("freshet.epoch");
    }

    private static TableMetadata metadata(TableIdentifier name) {
        return ((HasTableOperations) catalog.loadTable(name)).operations().current();
    }

    /** The catalog reads no manifest, so the snapshot needs none. */
    private static TableCommit addSnapshot(TableIdentifier name, TableMetadata base, long id) {
        Snapshot snapshot = org.apache.iceberg.SnapshotParser.fromJson(
                """
                {"snapshot-id": %d, "sequence-number": %d, "timestamp-ms": %d, "manifest-list": "none",
                 "summary": {"operation": "append"}}""".formatted(id, base.nextSequenceNumber(), System.currentTimeMillis()));
        return TableCommit.create(
                name,
                base,
                TableMetadata.buildFrom(base)
                        .setBranchSnapshot(snapshot, SnapshotRef.MAIN_BRANCH)
                        .build());
    }

    private static boolean tryCommit(List<TableCommit> commits) {
        try {
            catalog.commitTransaction(commits);
            return true;
        } catch (CommitFailedException lost) {
            return false;
        }
    }
}
