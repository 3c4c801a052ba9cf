package io.freshet.sql;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** DuckDB, set to divide and to order NULLs as PostgreSQL does. */
final class Oracle implements AutoCloseable {
    private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?");

    private final Connection oracle = DriverManager.getConnection("jdbc:duckdb:");

    Oracle() throws SQLException {
        tell(
                "SET threads = 1; SET integer_division = true; SET default_null_order = 'nulls_last_on_asc_first_on_desc'");
    }

    @Override
    public void close() throws SQLException {
        oracle.close();
    }

    static List<List<String>> normalize(List<List<String>> rows) {
        return rows.stream()
                .map(row -> row.stream().map(Oracle::normalize).toList())
                .toList();
    }

    void tell(String sql) throws SQLException {
        try (Statement statement = oracle.createStatement()) {
            statement.execute(sql);
        }
    }

    List<List<String>> ask(String query) throws SQLException {
        List<List<String>> rows = new ArrayList<>();
        try (Statement statement = oracle.createStatement();
                ResultSet result = statement.executeQuery(query)) {
            while (result.next()) {
                List<String> row = new ArrayList<>();
                for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                    row.add(normalize(
                            result.getObject(column) instanceof Boolean truth
                                    ? (truth ? "t" : "f")
                                    : result.getString(column)));
                }
                rows.add(row);
            }
        } catch (SQLException e) {
            throw new SQLException(query, e);
        }
        return rows;
    }

    /** Numbers are compared to 6 places. DuckDB's driver adds a fraction to every timestamp. */
    private static String normalize(String text) {
        if (text == null) {
            return null;
        }
        return NUMBER.matcher(text).matches()
                ? new BigDecimal(text)
                        .setScale(6, RoundingMode.HALF_UP)
                        .stripTrailingZeros()
                        .toPlainString()
                : text.replaceAll("(:\\d\\d)\\.0$", "$1");
    }
}
