package io.freshet.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.engine.FreshetException;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RelationalErrorsTest {
    private Database database;

    @BeforeEach
    void load(@TempDir Path scratch) throws IOException {
        database = new Database(scratch);
        Database.script("tables.sql").forEach(database::execute);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            SELECT (SELECT k, y FROM b)                                   | must have one column, not 2
            SELECT 1 FROM a WHERE k IN (SELECT k, y FROM b)               | has 2 columns, but is compared with 1
            SELECT (SELECT y FROM b WHERE y = a.x) FROM a GROUP BY k      | column "a.x" must appear in the GROUP BY
            SELECT 1 FROM a, (SELECT a.k) t                               | no relation in FROM is called "a"
            SELECT 1 FROM a RIGHT JOIN LATERAL (SELECT a.k) t ON true     | cannot read its left side
            SELECT 1 FROM a WHERE EXISTS (SELECT 1 FROM b WHERE y = max(x)) | an aggregate function is not allowed in WHERE
            SELECT 1 FROM a WHERE k = ANY (x)                             | take a subquery or an array, not INTEGER
            SELECT 1 FROM a WHERE rank() OVER () = 1                      | a window function is not allowed in WHERE
            SELECT k FROM a GROUP BY k HAVING rank() OVER () = 1          | a window function is not allowed in HAVING
            SELECT rank() OVER () FROM a GROUP BY 1                       | a window function is not allowed in GROUP BY
            SELECT sum(rank() OVER ()) FROM a                             | not allowed in the argument of an aggregate
            SELECT sum(rank() OVER ()) OVER () FROM a                     | not allowed in a window function
            TABLE b UNION CORRESPONDING SELECT x FROM a                   | a column name that both queries have
            TABLE b EXCEPT CORRESPONDING BY (y) TABLE a                   | column "y" exactly once in each query
            SELECT rank() FROM a                                          | needs an OVER clause
            SELECT abs(k) OVER () FROM a                                  | takes no OVER
            SELECT rank() OVER w FROM a                                   | window "w" does not exist
            SELECT lag(k, x) OVER () FROM a                               | must be a constant integer
            SELECT lag() OVER () FROM a                                   | lag takes 1 to 3 arguments
            SELECT ntile(0) OVER () FROM a                                | must be greater than zero
            SELECT sum(k) OVER (ROWS BETWEEN 1 FOLLOWING AND CURRENT ROW) FROM a | cannot start after its end
            SELECT sum(k) OVER (ROWS x PRECEDING) FROM a                  | offset must be a constant
            SELECT sum(k) OVER (RANGE 1 PRECEDING) FROM a                 | ORDER BY
            SELECT DISTINCT ON (k) x FROM a ORDER BY x                    | must come first in ORDER BY
            SELECT grouping(x) FROM a GROUP BY k                          | of the expressions of GROUP BY
            SELECT 1 FROM a GROUP BY CUBE (k,k,k,k,k,k,k,k,k,k,k,k,k)     | limit of 4,096 grouping sets
            SELECT town FROM shop GROUP BY ROLLUP (id)                    | must appear in the GROUP BY
            SELECT 1 FROM a WHERE unnest(ARRAY[k]) = 1                    | a set-returning function is not allowed in WHERE
            SELECT 1 FROM a LEFT JOIN b ON y = unnest(ARRAY[x])           | a set-returning function is not allowed in ON
            SELECT * FROM unnest(1)                                       | takes an array or a map, not INTEGER
            SELECT sum(x) AS s, max(s) FROM a                             | not allowed in the argument of another
            SELECT array_agg(DISTINCT k ORDER BY x) FROM a                | can use only its arguments
            SELECT abs(k ORDER BY x) FROM a                               | takes no ORDER BY
            """)
    void mistakesAreLocatedAndExplained(String query, String message) {
        assertThatThrownBy(() -> database.select(query))
                .isInstanceOf(FreshetException.class)
                .hasMessageStartingWith("line 1, column ")
                .hasMessageContaining(message);
    }

    @Test
    void aScalarSubqueryFailsOnlyForARowThatMeetsSeveral() {
        assertThatThrownBy(() -> database.query("SELECT (SELECT y FROM b WHERE b.k = a.k) FROM a"))
                .hasMessageContaining("more than one row");
        assertThatThrownBy(() -> database.query("SELECT (SELECT NULL::INT FROM b)"))
                .hasMessageContaining("more than one row");
        assertThat(database.query("SELECT (SELECT y FROM b WHERE b.k = a.k) FROM a WHERE k = 1"))
                .hasToString("[[5], [5]]");
        assertThat(database.query("SELECT CASE WHEN k = 1 THEN (SELECT y FROM b) END FROM a WHERE k = 2"))
                .hasToString("[[null]]");
        assertThat(database.query("SELECT (SELECT y FROM b) FROM nothing")).isEmpty();
    }
}
