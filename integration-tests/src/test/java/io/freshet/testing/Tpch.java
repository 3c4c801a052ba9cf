package io.freshet.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import com.google.common.io.Resources;
import io.airlift.tpch.TpchColumn;
import io.airlift.tpch.TpchEntity;
import io.airlift.tpch.TpchTable;
import io.freshet.engine.Json;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.StreamSupport;

/** TPC-H's tables, its 22 queries and some changes, in SQL that every engine here reads. */
public final class Tpch {
    public static final List<String> TABLES = Lists.transform(TpchTable.getTables(), TpchTable::getTableName);

    /** Inserts, updates and deletes that reach every query. */
    public static final List<List<String>> ROUNDS = List.of(
            List.of(
                    "DELETE FROM lineitem WHERE l_partkey % 11 = 0",
                    "UPDATE supplier SET s_nationkey = (s_nationkey + 7) % 25 WHERE s_suppkey % 3 = 0",
                    "UPDATE customer SET c_mktsegment = 'BUILDING', c_acctbal = c_acctbal + 900 WHERE c_custkey % 9 = 0",
                    "INSERT INTO lineitem SELECT * FROM lineitem WHERE l_orderkey % 17 = 0"),
            List.of(
                    "DELETE FROM orders WHERE o_custkey % 13 = 0",
                    "UPDATE part SET p_brand = 'Brand#23', p_container = 'MED BOX', p_size = 15 WHERE p_partkey % 8 = 0",
                    "UPDATE partsupp SET ps_supplycost = ps_supplycost - 100 WHERE ps_partkey % 5 = 0",
                    "UPDATE lineitem SET l_discount = 0.06, l_quantity = l_quantity + 9 WHERE l_suppkey % 6 = 0"));

    private Tpch() {}

    /** By name, from q1 to q22. */
    public static Map<String, String> queries() throws IOException {
        Map<String, String> queries = new LinkedHashMap<>();
        for (int number = 1; number <= 22; number++) {
            String text =
                    Resources.toString(Resources.getResource("io/airlift/tpch/queries/q" + number + ".sql"), UTF_8);
            queries.put(
                    "q" + number,
                    text.replaceAll("(?m)^--.*\n", "")
                            .replaceAll("(?s)CREATE OR REPLACE VIEW (\\w+) AS(.*?);", "WITH $1 AS ($2)")
                            .replaceAll("date\\(('.*?')\\)", "DATE $1")
                            .replace(";", "")
                            .strip());
        }
        return queries;
    }

    /** A table's column list, with this name for the text type. */
    public static String columns(String table, String textType) {
        return TpchTable.getTable(table).getColumns().stream()
                .map(column -> column.getColumnName() + " "
                        + switch (column.getType().getBase()) {
                            case IDENTIFIER -> "BIGINT";
                            case INTEGER -> "INT";
                            case DATE -> "DATE";
                            case DOUBLE -> "DECIMAL(15,2)";
                            case VARCHAR -> textType;
                        })
                .collect(Collectors.joining(", "));
    }

    /** Writes a table's rows as JSON lines. */
    public static Path write(String table, double scale, Path folder) throws IOException {
        return Files.write(folder.resolve(table + ".json"), lines(TpchTable.getTable(table), scale));
    }

    private static <E extends TpchEntity> List<String> lines(TpchTable<E> table, double scale) {
        return StreamSupport.stream(table.createGenerator(scale, 1, 1).spliterator(), false)
                .map(row -> Json.write(table.getColumns().stream()
                        .collect(Collectors.toMap(TpchColumn::getColumnName, column -> value(column, row)))))
                .toList();
    }

    private static <E extends TpchEntity> Object value(TpchColumn<E> column, E row) {
        return switch (column.getType().getBase()) {
            case IDENTIFIER -> column.getIdentifier(row);
            case INTEGER -> column.getInteger(row);
            case DATE -> LocalDate.ofEpochDay(column.getDate(row)).toString();
            case DOUBLE -> BigDecimal.valueOf(column.getDouble(row)).setScale(2, RoundingMode.HALF_UP);
            case VARCHAR -> column.getString(row);
        };
    }
}
