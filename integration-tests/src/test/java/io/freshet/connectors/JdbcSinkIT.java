package io.freshet.connectors;

import static io.freshet.connectors.Changes.row;
import static io.freshet.engine.sink.Op.DELETE;
import static io.freshet.engine.sink.Op.INSERT;
import static io.freshet.engine.sink.Op.UPDATE_DELETE;
import static io.freshet.engine.sink.Op.UPDATE_INSERT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.connectors.JdbcTarget.Server;
import io.freshet.connectors.jdbc.JdbcSinkConnector;
import io.freshet.engine.sink.Sink;
import io.freshet.engine.sink.SinkSpec;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

@Timeout(300)
class JdbcSinkIT {
    private static final Schema PAIR = Schema.of(new Field("id", Type.BIGINT), new Field("v", Type.VARCHAR));
    private static final String PAIRS = "SELECT id, v FROM t ORDER BY id";

    @ParameterizedTest
    @EnumSource
    void followsRandomChangesOfACompositeKeyThroughReopenings(Server server) throws SQLException {
        Schema schema = Schema.of(
                new Field("a", Type.BIGINT), new Field("b", Type.VARCHAR), new Field("we\"i`rd?", Type.INTEGER));
        List<String> texts = new ArrayList<>(List.of("x", "X", "x ", "", "'; --\\", "é🚚"));
        if (server != Server.AS_CRATE) {
            texts.add(null);
        }
        Random random = new Random(1);
        Map<List<Object>, Integer> model = new HashMap<>();
        try (JdbcTarget target = JdbcTarget.on(server)) {
            for (long epoch = 1; epoch <= 3; epoch++) {
                List<Object[]> changes = new ArrayList<>();
                // Neighbours this large are equal as doubles.
                for (long a = Long.MAX_VALUE - 250; a < Long.MAX_VALUE; a++) {
                    for (String b : texts) {
                        change(model, Arrays.asList(a, b), random, changes);
                    }
                }
                try (Sink sink = open(target, schema, List.of(0, 1))) {
                    assertThat(sink.resume()).isEqualTo(epoch - 1);
                    sink.deliver(epoch, Changes.of(schema, changes.toArray(Object[][]::new)));
                }
                assertThat(target.run("SELECT * FROM t").stream().sorted().toList())
                        .isEqualTo(model.entrySet().stream()
                                .map(entry -> entry.getKey().get(0) + "|"
                                        + entry.getKey().get(1) + "|" + entry.getValue())
                                .sorted()
                                .toList());
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void anEpochThatIsCutShortIsWrittenAgainAndADeposedWriterChangesNothing(Server server) throws SQLException {
        Object[][] many =
                IntStream.range(0, 1500).mapToObj(id -> row(INSERT, id, "a")).toArray(Object[][]::new);
        try (JdbcTarget target = JdbcTarget.on(server);
                Sink deposed = open(target, PAIR, List.of(0));
                Sink heir = open(target, PAIR, List.of(0))) {
            deposed.resume();
            try (Sink dying = open(target, PAIR, List.of(0))) {
                dying.resume();
                assertThatThrownBy(() -> dying.deliver(1, Changes.then(Changes.of(PAIR, many), () -> {
                            throw new IllegalStateException("dead");
                        })))
                        .hasMessage("dead");
            }
            assertThat(target.run(PAIRS)).hasSize(server == Server.AS_CRATE ? 1000 : 0);

            assertThat(heir.resume()).isEqualTo(Sink.NO_EPOCH);
            heir.deliver(1, Changes.of(PAIR, many));
            heir.deliver(2, Changes.of(PAIR, row(DELETE, 0, "a")));
            assertThatThrownBy(() -> deposed.deliver(1, Changes.of(PAIR, many)))
                    .hasMessageContaining("another process has written");
            assertThat(target.run(PAIRS)).hasSize(1499).startsWith("1|a");
        }
    }

    @ParameterizedTest
    @EnumSource
    void aConnectionThatWasClosedWhileIdleIsOpenedAgainButLetsNoDeposedWriterIn(Server server) throws SQLException {
        try (JdbcTarget target = JdbcTarget.on(server);
                Sink sink = open(target, PAIR, List.of(0));
                Sink deposed = open(target, PAIR, List.of(0))) {
            sink.resume();
            deposed.resume();
            target.disconnectOthers();
            sink.deliver(1, Changes.of(PAIR, row(INSERT, 1, "a")));
            assertThatThrownBy(() -> deposed.deliver(1, Changes.of(PAIR, row(INSERT, 1, "stale"))))
                    .hasMessageContaining("another process has written");
            assertThat(target.run(PAIRS)).containsExactly("1|a");
            sink.forget();
            assertThat(target.run("SELECT * FROM freshet_sink_epochs")).isEmpty();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MYSQL"})
    void anExistingTableKeepsItsOtherColumnsAndCutsNoValue(Server server) throws SQLException {
        try (JdbcTarget target = JdbcTarget.on(server)) {
            target.run("CREATE TABLE t (note VARCHAR(9) DEFAULT 'new', V VARCHAR(3), id INTEGER PRIMARY KEY)");
            target.run("INSERT INTO t VALUES ('mine', 'old', 1)");
            try (Sink sink = open(target, PAIR, List.of(0))) {
                sink.resume();
                sink.deliver(1, Changes.of(PAIR, row(INSERT, 1, "a"), row(INSERT, 2, "b")));
                assertThatThrownBy(() -> sink.deliver(2, Changes.of(PAIR, row(DELETE, 1, "a"), row(INSERT, 3, "long"))))
                        .hasMessageContainingAll("sink \"s\" cannot write", "too long");
            }
            assertThat(target.run("SELECT * FROM t ORDER BY id")).containsExactly("mine|a|1", "new|b|2");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            POSTGRES | id BIGINT PRIMARY KEY, vv TEXT                | has no column "v"
            POSTGRES | id BIGINT, v TEXT                             | needs a primary key or unique index on exactly (id)
            AS_CRATE | id BIGINT, v TEXT, PRIMARY KEY (id, v)        | needs a primary key or unique index on exactly (id)
            MYSQL    | id BIGINT, v CHAR(9), PRIMARY KEY (id, v)     | needs a primary key or unique index on exactly (id)
            MYSQL    | id BIGINT PRIMARY KEY, v CHAR(9), UNIQUE (v)  | could replace the wrong row
            """)
    void refusesATableThatDoesNotFit(Server server, String columns, String expected) throws SQLException {
        try (JdbcTarget target = JdbcTarget.on(server);
                Sink sink = new JdbcSinkConnector().open(spec(target, PAIR, List.of(0)))) {
            target.run("CREATE TABLE t (" + columns + ")");
            assertThatThrownBy(sink::check).hasMessageContaining(expected);
        }
    }

    @Test
    void crateDbIsGivenNoNullKey() throws SQLException {
        try (JdbcTarget target = JdbcTarget.on(Server.AS_CRATE);
                Sink sink = open(target, PAIR, List.of(0))) {
            sink.resume();
            assertThatThrownBy(() -> sink.deliver(1, Changes.of(PAIR, row(INSERT, null, "a"))))
                    .hasMessageContaining("NULL in its key");
        }
    }

    private static void change(
            Map<List<Object>, Integer> model, List<Object> key, Random random, List<Object[]> changes) {
        Integer old = model.get(key);
        int choice = random.nextInt(4);
        if (old != null && choice == 0) {
            changes.add(row(DELETE, key.get(0), key.get(1), model.remove(key)));
        } else if (choice > 0) {
            model.put(key, random.nextInt());
            if (old != null) {
                changes.add(row(UPDATE_DELETE, key.get(0), key.get(1), old));
            }
            changes.add(row(old == null ? INSERT : UPDATE_INSERT, key.get(0), key.get(1), model.get(key)));
        }
    }

    private static Sink open(JdbcTarget target, Schema schema, List<Integer> key) {
        Sink sink = new JdbcSinkConnector().open(spec(target, schema, key));
        sink.check();
        return sink;
    }

    private static SinkSpec spec(JdbcTarget target, Schema schema, List<Integer> key) {
        Map<String, String> options = new HashMap<>(target.options());
        options.put("table.name", "t");
        return new SinkSpec("s", "id", schema, key, false, options, null, null);
    }
}
