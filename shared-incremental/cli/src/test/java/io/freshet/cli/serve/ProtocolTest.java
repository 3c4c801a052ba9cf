package io.freshet.cli.serve;

import static io.freshet.cli.serve.Server.rows;
import static io.freshet.cli.serve.Server.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.util.PGInterval;
import org.postgresql.util.PSQLException;

/** PostgreSQL's protocol and catalog, as pgjdbc uses them. */
@Timeout(180)
class ProtocolTest {
    private static final String SEARCH_PATH = """
            SELECT CASE WHEN trim(s[i]) = '"$user"' THEN user ELSE trim(s[i]) END
            FROM generate_series(array_lower(string_to_array(current_setting('search_path'), ','), 1),
                                 array_upper(string_to_array(current_setting('search_path'), ','), 1)) AS i,
                 string_to_array(current_setting('search_path'), ',') s""";

    private static Server server;
    private static Connection sql;

    @BeforeAll
    static void start(@TempDir Path home) throws Exception {
        server = new Server(home);
        sql = server.connect();
        run(sql, """
                CREATE SCHEMA shop;
                CREATE TABLE shop."Orders" (id INT PRIMARY KEY, amount DECIMAL(12,2), tags VARCHAR[]);
                CREATE TABLE numbers (n INT PRIMARY KEY);
                INSERT INTO numbers SELECT * FROM generate_series(1, 10000);
                CREATE MATERIALIZED VIEW squares AS SELECT n, n * n AS square FROM numbers""");
    }

    @AfterAll
    static void stop() throws SQLException {
        sql.close();
        server.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"binaryTransfer=false", "prepareThreshold=-1"})
    void valuesOfEveryTypeComeBackAsTheyWereSent(String mode) throws SQLException {
        List<Object> values = List.of(
                true,
                Integer.MIN_VALUE,
                Long.MAX_VALUE,
                -2.5e-300,
                new BigDecimal("-12345678901234567890.000100"),
                new BigDecimal("0.00"),
                "Łódź '; -- \\ \"$1\"",
                LocalDate.of(1999, 12, 31),
                LocalTime.of(23, 59, 58, 123_456_000),
                LocalDateTime.of(1960, 2, 29, 1, 2, 3, 4000),
                OffsetDateTime.parse("2031-05-06T07:08:09.000001Z"),
                new PGInterval(1, 2, 3, 4, 5, 6.5));
        try (Connection connection = server.connect(mode);
                PreparedStatement query =
                        connection.prepareStatement("SELECT ?::bytea, ?::int[], ?::varchar[], ?::int, ?::jsonb, ?::real"
                                + ", ?".repeat(values.size()))) {
            query.setBytes(1, new byte[] {0, -1, '\\'});
            query.setObject(2, new int[] {1, -2});
            query.setObject(3, new String[] {"a,\"b", null, "NULL"});
            query.setNull(4, java.sql.Types.INTEGER);
            query.setString(5, "{\"a\":[1]}");
            query.setFloat(6, 1.1f);
            for (int index = 0; index < values.size(); index++) {
                query.setObject(7 + index, values.get(index));
            }
            ResultSet row = query.executeQuery();
            assertThat(row.next()).isTrue();
            assertThat(row.getBytes(1)).containsExactly(0, -1, '\\');
            assertThat((Object[]) row.getArray(2).getArray()).containsExactly(1, -2);
            assertThat((Object[]) row.getArray(3).getArray()).containsExactly("a,\"b", null, "NULL");
            assertThat(row.getObject(4)).isNull();
            assertThat(row.getObject(6)).isEqualTo(1.1f);
            assertThat(row.getString(5)).isEqualTo("{\"a\": [1]}");
            for (int index = 0; index < values.size(); index++) {
                assertThat(row.getObject(7 + index, values.get(index).getClass()))
                        .isEqualTo(values.get(index));
            }
        }
    }

    @Test
    void aBatchOfPreparedChangesIsCountedAndSeen() throws SQLException {
        try (PreparedStatement insert = sql.prepareStatement("INSERT INTO shop.\"Orders\" (id, amount) VALUES (?, ?)");
                PreparedStatement update = sql.prepareStatement(
                        "UPDATE shop.\"Orders\" SET amount = amount + ? WHERE id > ? RETURNING amount")) {
            for (int id = 1; id <= 3; id++) {
                insert.setInt(1, id);
                insert.setBigDecimal(2, BigDecimal.valueOf(id, 1));
                insert.addBatch();
            }
            assertThat(insert.executeBatch()).containsExactly(1, 1, 1);
            update.setInt(1, 10);
            update.setLong(2, 1);
            assertThat(rows(update.executeQuery())).containsExactlyInAnyOrder("10.20", "10.30");
        }
    }

    @Test
    void aPreparedStatementIsDescribedWithoutBeingRun() throws SQLException {
        try (PreparedStatement query = sql.prepareStatement("SELECT square FROM squares WHERE n = ? LIMIT ?")) {
            assertThat(query.getParameterMetaData().getParameterTypeName(1)).isEqualTo("int4");
            assertThat(query.getParameterMetaData().getParameterTypeName(2)).isEqualTo("int8");
            assertThat(query.getMetaData().getColumnName(1)).isEqualTo("square");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            SELECT 'é😀', nme FROM numbers          | 42703 | 14
            SELECT 1; SELECT * FROM nowhere         | 42P01 | 25
            SELECT 1 +* 2                           | 42601 | 11
            SELECT nothing(relname) FROM pg_catalog.pg_class | 42883 | 8
            SELECT 1 / (n - 9999) FROM numbers      | 22012 | 0
            CREATE TABLE numbers (n INT)            | 42P07 | 0
            BEGIN ISOLATION LEVEL SERIALIZABLE      | 0A000 | 0
            """)
    void anErrorHasItsCodeAndPositionAndTheConnectionGoesOn(String text, String state, int position)
            throws SQLException {
        try (Connection connection = server.connect("preferQueryMode=simple")) {
            PSQLException error = catchThrowableOfType(PSQLException.class, () -> run(connection, text));
            assertThat(error.getSQLState()).as(error.getMessage()).isEqualTo(state);
            assertThat(error.getServerErrorMessage().getPosition()).isEqualTo(position);
            assertThat(run(connection, "SELECT 1")).containsExactly("1");
        }
    }

    @Test
    void aNoticeArrivesAsAWarning() throws SQLException {
        try (Statement statement = sql.createStatement()) {
            statement.execute("DROP TABLE IF EXISTS nowhere");
            assertThat(statement.getWarnings().getMessage()).contains("nowhere");
        }
    }

    @Test
    void aResultIsFetchedInPartsBesideOtherStatements() throws SQLException {
        try (Connection connection = server.connect();
                Statement statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            statement.setFetchSize(3000);
            long sum = 0;
            ResultSet result = statement.executeQuery("SELECT n FROM squares");
            while (result.next()) {
                sum += result.getInt(1);
                if (result.getRow() == 1) {
                    assertThat(run(connection, "SELECT square FROM squares WHERE n = 7"))
                            .containsExactly("49");
                }
            }
            assertThat(sum).isEqualTo(10_000L * 10_001 / 2);
            connection.commit();
        }
    }

    @Test
    void aRollbackDoesNotPretendToUndoAChange() throws SQLException {
        try (Connection connection = server.connect()) {
            connection.setAutoCommit(false);
            run(connection, "SELECT 1");
            connection.rollback();
            run(connection, "INSERT INTO numbers VALUES (1)");
            assertThatThrownBy(connection::rollback).hasMessageContaining("cannot roll back");
            connection.setReadOnly(true);
            assertThatThrownBy(() -> run(connection, "DELETE FROM numbers")).hasMessageContaining("read-only");
        }
    }

    @Test
    void aLongQueryIsCancelledByItsClientOrItsTimeout() throws SQLException {
        String endless = "SELECT count(*) FROM generate_series(1, 1000000000000)";
        try (Connection connection = server.connect();
                Statement statement = connection.createStatement()) {
            statement.setQueryTimeout(1);
            assertThat(catchThrowableOfType(SQLException.class, () -> statement.execute(endless))
                            .getSQLState())
                    .isEqualTo("57014");
            run(connection, "SET statement_timeout = '50ms'");
            assertThatThrownBy(() -> run(connection, endless)).hasMessageContaining("statement_timeout");
            assertThat(run(sql, "SELECT count(*) FROM squares")).containsExactly("10000");
        }
    }

    @Test
    void aSubscriptionCursorIsFetchedByAPreparedStatement() throws SQLException {
        run(
                sql,
                "CREATE TABLE shop.feed (id INT PRIMARY KEY, n INT); CREATE SUBSCRIPTION shop.changes FROM shop.feed WITH (retention = '1h')");
        try (Connection connection = server.connect("prepareThreshold=-1");
                PreparedStatement fetch = connection.prepareStatement("FETCH 10 FROM feed WITH (timeout = '100s')")) {
            run(connection, "DECLARE feed SUBSCRIPTION CURSOR FOR shop.changes");
            run(sql, "INSERT INTO shop.feed VALUES (1, 10); FLUSH");
            assertThat(rows(fetch.executeQuery(), "id", "n", "op")).containsExactly("1 10 Insert");
            run(sql, "UPDATE shop.feed SET n = 11; FLUSH");
            assertThat(rows(fetch.executeQuery(), "id", "n", "op"))
                    .containsExactly("1 10 UpdateDelete", "1 11 UpdateInsert");
            fetch.setQueryTimeout(1);
            assertThat(catchThrowableOfType(SQLException.class, fetch::executeQuery)
                            .getSQLState())
                    .isEqualTo("57014");
        }
    }

    @Test
    void eachConnectionHasItsOwnZoneAndSchema() throws SQLException {
        try (Connection connection = server.connect("currentSchema=shop")) {
            run(connection, "SET TIME ZONE 'Asia/Kolkata'");
            assertThat(run(
                            connection,
                            "SELECT '2030-01-01Z'::timestamptz, current_schema, count(*) >= 0 FROM \"Orders\""))
                    .containsExactly("2030-01-01 05:30:00+05:30 shop t");
            assertThat(sql.getSchema()).isEqualTo("public");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'UTC+3'     | 09:00:00-03
            'GMT-05:30' | 17:30:00+05:30
            '+5:30'     | 06:30:00-05:30
            '+05'       | 17:00:00+05
            -8          | 04:00:00-08
            """)
    void aZonesOffsetHasPostgresSign(String zone, String noon) throws SQLException {
        try (Connection connection = server.connect()) {
            run(connection, "SET TIME ZONE " + zone);
            assertThat(run(connection, "SELECT '2030-01-01 12:00Z'::timestamptz"))
                    .containsExactly("2030-01-01 " + noon);
        }
    }

    @Test
    void aDefinitionKeepsItsParametersValues() throws SQLException {
        run(sql, "CREATE TABLE shop.prices (n INT); INSERT INTO shop.prices VALUES (1), (9)");
        try (PreparedStatement create =
                sql.prepareStatement("CREATE MATERIALIZED VIEW shop.dear AS SELECT n FROM shop.prices WHERE n > ?")) {
            create.setInt(1, 7);
            create.execute();
        }
        assertThat(run(sql, "SHOW CREATE MATERIALIZED VIEW shop.dear").get(0)).contains("'7'");
        run(sql, "ALTER TABLE shop.prices ADD COLUMN note VARCHAR; INSERT INTO shop.prices (n) VALUES (7), (8)");
        assertThat(run(sql, "SELECT n FROM shop.dear ORDER BY n")).containsExactly("8", "9");
    }

    @Test
    void aLongScriptIsRunWholeAndItsErrorIsPlaced() throws SQLException {
        String script = ("SET application_name = '" + ";".repeat(30_000) + "';\n").repeat(5) + "SELECT ";
        try (Connection connection = server.connect("preferQueryMode=simple")) {
            PSQLException error = catchThrowableOfType(PSQLException.class, () -> run(connection, script + "nme"));
            assertThat(error.getServerErrorMessage().getPosition()).isEqualTo(script.length() + 1);
            assertThat(run(connection, "SHOW application_name")).containsExactly(";".repeat(30_000));
        }
    }

    @Test
    void jdbcMetadataListsRelationsColumnsAndKeys() throws SQLException {
        DatabaseMetaData metadata = sql.getMetaData();
        assertThat(rows(metadata.getSchemas(), "TABLE_SCHEM")).contains("public", "shop");
        assertThat(rows(
                        metadata.getTables(null, "public", "%", new String[] {"TABLE", "MATERIALIZED VIEW"}),
                        "TABLE_NAME",
                        "TABLE_TYPE"))
                .containsExactly("squares MATERIALIZED VIEW", "numbers TABLE");
        assertThat(rows(
                        metadata.getColumns(null, "shop", "Orders", "%"),
                        "COLUMN_NAME",
                        "TYPE_NAME",
                        "DECIMAL_DIGITS",
                        "IS_NULLABLE"))
                .containsExactly("id int4 0 NO", "amount numeric 2 YES", "tags _varchar 0 YES");
        assertThat(rows(metadata.getPrimaryKeys(null, "shop", "Orders"), "COLUMN_NAME"))
                .containsExactly("id");
        assertThat(rows(metadata.getIndexInfo(null, "shop", "Orders", true, true), "INDEX_NAME"))
                .containsExactly("Orders_pkey");
        assertThat(rows(metadata.getImportedKeys(null, "shop", "Orders"))).isEmpty();
    }

    @Test
    void grafanaFindsTheVersionTheTablesAndTheirColumns() throws SQLException {
        assertThat(run(sql, "SELECT current_setting('server_version_num')::int / 100"))
                .containsExactly("1300");
        assertThat(run(sql, "SELECT extversion FROM pg_extension WHERE extname = 'timescaledb'"))
                .isEmpty();
        assertThat(run(sql, """
                SELECT CASE WHEN quote_ident(table_schema) IN (%1$s) THEN quote_ident(table_name)
                  ELSE quote_ident(table_schema) || '.' || quote_ident(table_name) END AS "table"
                FROM information_schema.tables WHERE quote_ident(table_schema) NOT IN ('information_schema', 'pg_catalog')
                ORDER BY CASE WHEN quote_ident(table_schema) IN (%1$s) THEN 0 ELSE 1 END, 1""".formatted(SEARCH_PATH))).startsWith("numbers", "squares", "shop.\"Orders\"");
        String columns = """
                SELECT quote_ident(column_name) AS "column", data_type AS "type" FROM information_schema.columns
                WHERE CASE WHEN array_length(parse_ident('%1$s'), 1) = 2
                  THEN quote_ident(table_schema) = (parse_ident('%1$s'))[1] AND quote_ident(table_name) = (parse_ident('%1$s'))[2]
                  ELSE quote_ident(table_name) = '%1$s' AND quote_ident(table_schema) IN (%2$s) END""";
        assertThat(run(sql, columns.formatted("squares", SEARCH_PATH)))
                .containsExactlyInAnyOrder("n integer", "square integer");
        assertThat(run(sql, columns.formatted("public.numbers", SEARCH_PATH))).containsExactly("n integer");
        assertThat(run(sql, "SELECT parse_ident('Shop.\"a.\"\"B\"')")).containsExactly("{shop,\"a.\\\"B\"}");
    }

    @Test
    void aScalarFunctionInFromGivesOneRowForEachBeforeIt() throws SQLException {
        assertThat(run(sql, "SELECT n, m FROM numbers, abs(n - 3) m WHERE n <= 2 ORDER BY n"))
                .containsExactly("1 2", "2 1");
    }
}
