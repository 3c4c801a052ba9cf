package io.freshet.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Joiner;
import com.google.common.collect.Streams;
import io.freshet.engine.Options;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.iceberg.catalog.Lake;
import io.freshet.iceberg.edit.TableEditor;
import io.freshet.iceberg.read.TableImage;
import io.freshet.runtime.Freshet;
import io.freshet.runtime.Session;
import io.freshet.runtime.Settings;
import io.freshet.testing.CatalogServers;
import io.freshet.testing.HttpGate;
import io.freshet.testing.Services;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Real catalogs, behind a gate that loses, repeats and refuses requests as proxies and other servers do. */
class BrokenRepliesIT {
    private static final Schema IDS = Schema.of(new Field("id", Type.BIGINT));

    private final ObjectMapper json = new ObjectMapper();
    private final String database = Services.uniqueName();
    private final TableIdentifier name = TableIdentifier.of(database, "ids");
    private final AtomicInteger hits = new AtomicInteger();
    private volatile HttpGate.Handler handler = HttpGate.Request::pass;

    @Test
    void aRestCommitThatIsRepeatedAndRefusedBecauseOfItselfKeepsItsFiles() throws IOException {
        try (HttpGate gate = gate(Services.restCatalog().uri());
                Lake lake = open(Services.restCatalog().options(), "catalog.uri", gate)) {
            Table table = lake.create(name, IDS, null, 2, Map.of());
            once(request -> request.body().contains("add-snapshot"), request -> {
                request.forward();
                request.answer(503, "", "Retry-After", "1");
            });

            insert(table, 1);

            assertThat(hits).hasValue(2);
            assertThat(ids(lake, name)).containsExactly(1L);
        }
    }

    @ParameterizedTest
    @CsvSource({"405, false", "413, false", "409, true"})
    void sinksCommitThoughTheCatalogRefusesTheirTransaction(int status, boolean appliesOneTable, @TempDir Path home)
            throws IOException {
        handler = request -> {
            if (!request.path().endsWith("/transactions/commit")) {
                request.pass();
                return;
            }
            hits.incrementAndGet();
            if (appliesOneTable) {
                ObjectNode transaction = (ObjectNode) json.readTree(request.body());
                ArrayNode changes = (ArrayNode) transaction.get("table-changes");
                request.forward(transaction
                        .set("table-changes", json.createArrayNode().add(changes.get(0)))
                        .toString());
            }
            request.answer(status, "refused");
        };
        try (HttpGate gate = gate(Services.restCatalog().uri());
                Lake lake = open(Services.restCatalog().options(), "catalog.uri", gate);
                Freshet freshet = Freshet.open(Settings.of(home, Map.of("parallelism", "1")))) {
            Session session = freshet.newSession();
            session.execute("CREATE TABLE t (id BIGINT PRIMARY KEY)");
            for (String sink : List.of("a", "b")) {
                session.execute(
                        "CREATE SINK %s FROM t WITH (connector = 'iceberg', type = 'upsert', database.name = '%s', table.name = '%1$s', %s')"
                                .formatted(
                                        sink,
                                        database,
                                        Joiner.on("', ")
                                                .withKeyValueSeparator(" = '")
                                                .join(through(
                                                        Services.restCatalog().options(), "catalog.uri", gate))));
            }

            Stream.of("INSERT INTO t VALUES (1), (2)", "FLUSH", "DELETE FROM t WHERE id = 1", "FLUSH")
                    .forEach(session::execute);

            assertThat(hits).hasPositiveValue();
            assertThat(ids(lake, TableIdentifier.of(database, "a"))).containsExactly(2L);
            assertThat(ids(lake, TableIdentifier.of(database, "b"))).containsExactly(2L);
        }
    }

    @Test
    void aGlueUpdateIsSentOnceAndOneThatIsRefusedBecauseOfItselfKeepsItsFiles() throws IOException {
        try (HttpGate gate = gate(CatalogServers.glue().get("glue.endpoint"));
                Lake lake = open(CatalogServers.glue(), "glue.endpoint", gate)) {
            Table table = lake.create(name, IDS, null, 2, Map.of());
            once(calls("UpdateTable"), request -> {
                request.forward();
                throw new IOException("the reply is lost");
            });
            insert(table, 1);
            assertThat(hits).hasValue(1);

            once(calls("UpdateTable"), request -> {
                request.forward();
                request.answer(400, "{\"__type\":\"com.amazonaws.glue#ConcurrentModificationException\"}");
            });
            insert(table, 2);

            assertThat(ids(lake, name)).containsExactlyInAnyOrder(1L, 2L);
        }
    }

    @Test
    void gluesThrottlingFailuresPagesAndRefusalsAreToldApart() throws IOException {
        try (HttpGate gate = gate(CatalogServers.glue().get("glue.endpoint"));
                Lake lake = open(CatalogServers.glue(), "glue.endpoint", gate)) {
            Table table = lake.create(name, IDS, null, 2, Map.of());
            for (HttpGate.Handler fault : List.<HttpGate.Handler>of(
                    request -> request.answer(400, "{}", "X-Amzn-ErrorType", "ThrottlingException:http://internal/"),
                    request -> request.answer(502, "<html>Bad Gateway</html>"),
                    request -> request.answer(200, "{\"TableList\":[],\"NextToken\":\"more\"}"),
                    request -> request.answer(
                            200,
                            ((ObjectNode) json.readTree(request.forward().body()))
                                    .put("NextToken", "")
                                    .toString()))) {
                once(calls("GetTables"), fault);
                assertThat(lake.tableNames(database)).containsExactly("ids");
            }

            once(
                    calls("UpdateTable"),
                    request -> request.answer(400, "{\"__type\":\"AccessDeniedException\",\"Message\":\"no\"}"));
            assertThatThrownBy(() -> table.newFastAppend().commit())
                    .hasMessage("Glue refuses to update table ids: AccessDeniedException: no");
            assertThat(((SupportsPrefixOperations) table.io()).listPrefix(table.location() + "/"))
                    .hasSize(1);
        }
    }

    private HttpGate gate(String upstream) throws IOException {
        return new HttpGate(upstream, request -> handler.handle(request));
    }

    /** Counts the chosen requests from now on, and gives the first of them a fate. */
    private void once(Predicate<HttpGate.Request> chosen, HttpGate.Handler fate) {
        hits.set(0);
        handler = request -> {
            if (chosen.test(request) && hits.incrementAndGet() == 1) {
                fate.handle(request);
            } else {
                request.pass();
            }
        };
    }

    private static Predicate<HttpGate.Request> calls(String action) {
        return request -> request.header("X-Amz-Target").equals("AWSGlue." + action);
    }

    private static Map<String, String> through(Map<String, String> options, String address, HttpGate gate) {
        Map<String, String> gated = new HashMap<>(options);
        gated.put(address, gate.address());
        return gated;
    }

    private static Lake open(Map<String, String> options, String address, HttpGate gate) {
        return Lake.open(CatalogSpec.fromOptions(new Options("the catalog", through(options, address, gate))));
    }

    private static void insert(Table table, long id) {
        Delta row = JavaValues.inserts(IDS.types(), List.of(List.of(id)));
        assertThat(TableEditor.apply(table, IDS, null, TableImage.of(table), List.of(row)))
                .isTrue();
    }

    private static List<Object> ids(Lake lake, TableIdentifier table) {
        return Streams.stream(
                        IcebergGenerics.read(lake.load(table).orElseThrow()).build())
                .map(row -> row.get(0))
                .toList();
    }
}
