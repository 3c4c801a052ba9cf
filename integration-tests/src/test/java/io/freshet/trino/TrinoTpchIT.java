package io.freshet.trino;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.testing.Services;
import io.freshet.testing.Tpch;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Order(2)
@Tag(Services.LONG)
class TrinoTpchIT extends InSchema {
    private static final List<List<String>> ROUNDS = List.of(
            List.of(
                    "INSERT INTO orders SELECT * FROM tpch.tiny.orders WHERE o_orderkey % 4 = 1",
                    "INSERT INTO lineitem SELECT * FROM tpch.tiny.lineitem WHERE l_orderkey % 4 = 1",
                    "UPDATE customer SET c_nationkey = (c_nationkey + 1) % 25, c_mktsegment = 'BUILDING' WHERE c_custkey % 9 = 0",
                    "UPDATE lineitem SET l_quantity = 50 WHERE l_orderkey % 50 = 3",
                    "UPDATE supplier SET s_nationkey = CASE WHEN s_suppkey % 2 = 0 THEN 3 ELSE 20 END WHERE s_suppkey % 5 = 1",
                    "DELETE FROM lineitem WHERE l_partkey % 11 = 0"),
            List.of(
                    "UPDATE lineitem SET l_discount = 0.06, l_shipdate = l_shipdate + INTERVAL '40' DAY WHERE l_suppkey % 6 = 0",
                    "DELETE FROM orders WHERE o_orderstatus = 'P' OR o_custkey % 13 = 0",
                    "UPDATE part SET p_brand = 'Brand#23', p_container = 'MED BOX', p_size = 3 WHERE p_partkey % 8 = 0",
                    """
                    MERGE INTO lineitem l USING (SELECT * FROM tpch.tiny.lineitem WHERE l_orderkey % 5 = 0) s
                    ON l.l_orderkey = s.l_orderkey AND l.l_linenumber = s.l_linenumber
                    WHEN MATCHED AND s.l_linenumber = 2 THEN DELETE
                    WHEN MATCHED THEN UPDATE SET l_quantity = s.l_quantity + 1, l_returnflag = 'R'
                    WHEN NOT MATCHED THEN INSERT VALUES (s.l_orderkey, s.l_partkey, s.l_suppkey, s.l_linenumber, s.l_quantity,
                      s.l_extendedprice, s.l_discount, s.l_tax, s.l_returnflag, s.l_linestatus, s.l_shipdate, s.l_commitdate,
                      s.l_receiptdate, s.l_shipinstruct, s.l_shipmode, s.l_comment)"""));

    @Test
    void allQueriesEqualTrinosAnswersAfterEveryRound() throws IOException {
        for (String table : List.of("customer", "nation", "part", "partsupp", "region", "supplier")) {
            sql.run("CREATE TABLE %1$s AS SELECT * FROM tpch.tiny.%1$s".formatted(table));
        }
        sql.run(
                "CREATE TABLE orders WITH (partitioning = ARRAY['o_orderstatus']) AS SELECT * FROM tpch.tiny.orders WHERE o_orderkey % 4 <> 1",
                "CREATE TABLE lineitem WITH (format_version = 3) AS SELECT * FROM tpch.tiny.lineitem WHERE l_orderkey % 4 <> 1");
        Map<String, String> queries = Tpch.queries();
        assertThat(queries).hasSize(22);
        // Trino wants a name for every column of a view.
        queries.compute("q18", (name, query) -> query.replaceFirst("sum\\(l_quantity\\)", "$0 AS quantity"));
        queries.forEach((name, query) -> sql.run("CREATE MATERIALIZED VIEW " + name + " AS " + query));
        for (List<String> round : ROUNDS) {
            round.forEach(sql::run);
            queries.forEach((name, query) ->
                    assertThat(sql.assertHolds(name, query)).as(name).isPositive());
        }
        assertThat(sql.value("SELECT (SELECT * FROM q6) > 0 AND (SELECT * FROM q14) > 0 AND (SELECT * FROM q19) > 0"))
                .isEqualTo("true");
    }
}
