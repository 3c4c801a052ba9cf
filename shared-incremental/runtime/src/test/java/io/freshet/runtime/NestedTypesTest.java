package io.freshet.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableMap;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

class NestedTypesTest extends OneProcess {
    @Test
    void nestedAndJsonColumnsGoFromAFileThroughViewsToIcebergAndBack() throws IOException {
        Path file = source(
                "events",
                "id INT, tags VARCHAR[], place STRUCT<city VARCHAR, at DOUBLE PRECISION[]>, counts MAP(VARCHAR, INT), body JSONB",
                "");
        run(
                "CREATE MATERIALIZED VIEW kept AS SELECT id, array_append(tags, 'seen') AS tags, place, map_insert(counts, 'z', id) AS counts, body, body #> '{items,0}' AS head FROM events",
                "CREATE MATERIALIZED VIEW cities AS SELECT (place).city, jsonb_agg(head) AS heads, sum((head ->> 'n')::int) AS n FROM kept GROUP BY 1");
        append(
                file,
                "{\"id\":1,\"tags\":[\"a\",null],\"place\":{\"city\":\"Oslo\",\"at\":[59.9,10.7]},\"counts\":{\"x\":2},\"body\":{\"items\":[{\"n\":3.0}],\"ok\":true}}",
                "{\"id\":2,\"place\":{\"city\":\"Oslo\"},\"body\":{\"items\":[{\"n\":4}]}}",
                "{\"id\":3,\"body\":\"text\"}",
                "{\"id\":4,\"body\":1e99999}");
        run("FLUSH");

        assertThat(node.table("public.kept").schema().findType("body")).isEqualTo(Types.StringType.get());
        Record first = Rows.records(node.table("public.kept")).stream()
                .filter(row -> row.getField("id").equals(1))
                .findAny()
                .orElseThrow();
        assertThat(first.getField("tags")).isEqualTo(Arrays.asList("a", null, "seen"));
        assertThat(((Record) first.getField("place")).getField("at")).isEqualTo(List.of(59.9, 10.7));
        assertThat(first.getField("counts")).isEqualTo(Map.of("x", 2, "z", 1));
        assertThat(first.getField("body")).isEqualTo("{\"ok\": true, \"items\": [{\"n\": 3}]}");
        assertThat(committed("public.cities"))
                .containsExactly("NULL [null, null] NULL", "Oslo [{\"n\": 3}, {\"n\": 4}] 7");
        assertThat(node.query("SELECT count(*) FROM system.errors")).containsExactly("1");

        restart();
        append(file, "{\"id\":5,\"place\":{\"city\":\"Oslo\"},\"body\":{\"items\":[{\"n\":10}]}}");
        run("FLUSH");
        assertThat(node.query("SELECT heads -> -1 ->> 'n', n FROM cities WHERE city = 'Oslo'"))
                .containsExactly("10 17");
        assertThat(node.query("SELECT counts['z'], (place).at[2] FROM kept WHERE body @> '{\"ok\":true}'"))
                .containsExactly("1 10.7");
    }

    @Test
    void equalJsonAndMapsGroupTogetherHoweverTheyWereWritten() {
        run(
                "CREATE TABLE t (id INT PRIMARY KEY, j JSONB, m MAP(VARCHAR, INT))",
                "CREATE MATERIALIZED VIEW by_json AS SELECT j, count(*) AS n FROM t GROUP BY j",
                "CREATE MATERIALIZED VIEW by_map AS SELECT m, count(*) AS n FROM t GROUP BY m",
                "INSERT INTO t VALUES (1, '{\"a\":1.0,\"b\":2}', '{a:1,b:2}'), (2, '{\"b\":2,\"a\":1}', '{b:2,a:1}'), (3, '10', '{a:2}'), (4, '9', NULL), (5, '\"x\"', NULL)");
        assertThat(node.query("SELECT j, n FROM by_json ORDER BY j"))
                .containsExactly("\"x\" 1", "9 1", "10 1", "{\"a\": 1, \"b\": 2} 2");
        assertThat(node.query("SELECT m::varchar, n FROM by_map WHERE m = '{b:2,a:1}'"))
                .containsExactly("{a:1,b:2} 2");
        assertThat(node.query("SELECT count(*) FROM t a JOIN t b ON a.m = b.m")).containsExactly("5");
        assertThat(node.query("SELECT id FROM t WHERE j > '9' ORDER BY id")).containsExactly("1", "2", "3");
        run("DELETE FROM t WHERE id = 1 OR j = '10'");
        assertThat(node.query("SELECT m::varchar, n FROM by_map ORDER BY n")).containsExactly("{b:2,a:1} 1", "NULL 2");
    }

    @Test
    void jsonCanBeAKeyAndAPartition() {
        run(
                "CREATE TABLE t (j JSONB PRIMARY KEY, n INT)",
                "INSERT INTO t VALUES ('{\"a\":1}', 1), ('[2]', 2)",
                sink("s", "SELECT * FROM t", "type = 'upsert', partition_by = 'j'"),
                "FLUSH");
        restart();
        run("UPDATE t SET n = 3 WHERE j = '{\"a\": 1.0}'", "DELETE FROM t WHERE j ->> 0 = '2'");
        assertThat(committed("out.s")).containsExactly("{\"a\": 1} 3");
    }

    @Test
    void theShellSpellsSlicesMapsAndPatterns() {
        Map<String, String> answers = ImmutableMap.<String, String>builder()
                .put("(ARRAY[1,2,3,4])[2:1+2]", "{2,3}")
                .put("(ARRAY[1,2,3])[:2] || (ARRAY[4,5,6])[3:] || (ARRAY[7])[2:1]", "{1,2,6}")
                .put("array_sort(ARRAY[2,NULL,1]) || array_reverse(array_distinct(ARRAY[5,4,5]))", "{1,2,NULL,4,5}")
                .put(
                        "ROW(array_min(ARRAY[2,NULL,1]), array_max(ARRAY[2,NULL,1]), array_has(ARRAY[1,NULL], 2))",
                        "(1,2,)")
                .put("map_cat(map_from_key_values(ARRAY['a','b'], ARRAY[1,2]), '{a:3}')", "{a:3,b:2}")
                .put("map_values(map_delete(map_from_entries(ARRAY[ROW(1,'x'), ROW(2,'y')]), 1))", "{y}")
                .put("map_contains('{a:NULL}'::map(varchar, int), 'a')", "true")
                .put("json_object_agg('k', 1) - 'z'", "{\"k\": 1}")
                .put("'{\"a\":1}'::json ? 'a' AND '[1]'::jsonb #- '{0}' = '[]'", "true")
                .put("'abc' SIMILAR TO 'a%' AND 'a' NOT SIMILAR TO 'b' AND 'abc' ~* 'B'", "true")
                .put("overlay('abcd' PLACING 'X' FROM 2 FOR 2) || substring('a12' FROM '\\d+')", "aXd12")
                .put("(NULL::struct<a struct<b int>> IS NULL)::int + (16 >> 2 | 1)", "6")
                .put("num_nulls(1, NULL, NULL) * bit_length('é')", "32")
                .put("string_agg('a'::bytea, ',')", "\\x61")
                .buildOrThrow();
        answers.forEach((expression, answer) -> assertThat(node.query("SELECT (" + expression + ")::varchar"))
                .as(expression)
                .containsExactly(answer));
    }

    @Test
    void whatCannotBeDoneIsRefusedByName() {
        assertRefused("SELECT 'aa' ~ '(a)\\1'", "unsupported regular expression");
        assertRefused("SELECT 'a' ~ '((a{1000}){1000}){1000}'", "at most 5000 characters");
        assertRefused("SELECT map_from_key_values(ARRAY[NULL], ARRAY[1])", "key cannot be NULL");
        assertRefused("SELECT map_from_key_values(ARRAY[1, 2], ARRAY[1])", "as many values as keys");
        assertRefused("SELECT '" + "[".repeat(201) + "]".repeat(201) + "'::jsonb", "invalid input for JSONB");
        assertRefused("SELECT to_char(1, 'RN')", "not supported for a number");
    }
}
