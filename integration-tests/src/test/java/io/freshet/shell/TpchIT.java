package io.freshet.shell;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.freshet.testing.Tpch;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** All 22 TPC-H queries as views in the shell, compared with DuckDB after each round of changes. */
@Timeout(value = 10, unit = TimeUnit.MINUTES)
class TpchIT {
    @TempDir
    Path home;

    @Test
    void everyViewEqualsDuckDbsAnswer() throws Exception {
        Map<String, String> queries = Tpch.queries();
        Set<String> answered = new HashSet<>();
        try (Shell shell = new Shell(home);
                Connection duckDb = DriverManager.getConnection("jdbc:duckdb:");
                Statement oracle = duckDb.createStatement()) {
            for (String table : Tpch.TABLES) {
                Path file = Tpch.write(table, 0.01, home);
                String columns = Tpch.columns(table, "VARCHAR");
                oracle.execute("CREATE TABLE %s (%s); INSERT INTO %1$s BY NAME SELECT * FROM read_json('%s')"
                        .formatted(table, columns, file));
                shell.run("CREATE SOURCE %s_file (%s) WITH (connector = 'file', path = '%s') FORMAT PLAIN ENCODE JSON"
                        .formatted(table, columns, file));
                shell.run("CREATE TABLE %s (%s)".formatted(table, columns));
                shell.run("INSERT INTO %s SELECT * FROM %1$s_file".formatted(table));
            }
            for (Map.Entry<String, String> query : queries.entrySet()) {
                shell.run("CREATE MATERIALIZED VIEW " + query.getKey() + " AS " + query.getValue());
            }
            for (List<String> round : Iterables.concat(List.of(List.<String>of()), Tpch.ROUNDS)) {
                for (String change : round) {
                    oracle.execute(change);
                    shell.run(change);
                }
                for (Map.Entry<String, String> query : queries.entrySet()) {
                    List<List<String>> expected = rows(oracle.executeQuery(query.getValue()));
                    assertThat(normalized(shell.run("SELECT * FROM " + query.getKey())))
                            .as("%s after %s", query.getKey(), round)
                            .isEqualTo(normalized(expected));
                    if (!expected.isEmpty() && expected.get(0).get(0) != null) {
                        answered.add(query.getKey());
                    }
                }
            }
        }
        assertThat(answered).as("queries that had rows to compare").isEqualTo(queries.keySet());
    }

    private static List<List<String>> rows(ResultSet result) throws SQLException {
        List<List<String>> rows = new ArrayList<>();
        while (result.next()) {
            List<String> row = new ArrayList<>();
            for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                row.add(result.getString(column));
            }
            rows.add(row);
        }
        return rows;
    }

    /** DuckDB divides decimals as doubles, so fractions are compared to four places. */
    private static List<String> normalized(List<List<String>> rows) {
        return rows.stream()
                .map(row -> row.stream()
                        .map(value -> value != null && value.matches("-?\\d+\\.\\d+(E-?\\d+)?")
                                ? new BigDecimal(value)
                                        .setScale(4, RoundingMode.HALF_UP)
                                        .toPlainString()
                                : value)
                        .toList()
                        .toString())
                .sorted()
                .toList();
    }
}
