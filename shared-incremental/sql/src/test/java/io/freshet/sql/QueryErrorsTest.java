package io.freshet.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QueryErrorsTest {
    private Database database;

    @BeforeEach
    void load(@TempDir Path scratch) throws IOException {
        database = new Database(scratch);
        Database.script("tables.sql").forEach(database::execute);
        database.execute("CREATE TABLE other.stock (k INT)");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            SELECT twn FROM shop                               |  8 | column "twn" does not exist; did you mean "town"?
            SELECT 1, s."Town" FROM shop s                     | 11 | column "s.Town" does not exist; did you mean "town"?
            SELECT * FROM shops                                | 15 | relation "shops" does not exist; did you mean "shop"?
            SELECT * FROM stock                                | 15 | relation "stock" does not exist; did you mean "other.stock"?
            WITH recent AS (SELECT 1) TABLE recnt              | 33 | relation "recnt" does not exist; did you mean "recent"?
            SELECT shop.id FROM shop s                         |  8 | no relation in FROM is called "shop" here; those in reach are s
            SELECT 1 FROM a, b JOIN c ON a.k = c.k             | 30 | no relation in FROM is called "a" here
            SELECT k FROM a, b                                 |  8 | column "k" is ambiguous; write a.k or b.k
            SELECT v FROM (SELECT 1 AS v, 2 AS v) t            |  8 | column "v" is ambiguous
            SELECT 1 FROM a, a                                 | 18 | "a" is in FROM more than once
            SELECT 1 FROM a JOIN b USING (x)                   | 31 | column "x" does not exist on the right of the join
            SELECT 1 FROM a JOIN b USING (k, k)                | 34 | column "k" is given more than once
            SELECT 1 FROM a JOIN b                             | 17 | JOIN takes exactly one of ON, USING and NATURAL
            SELECT 1 FROM a t (p, q, r)                        | 17 | 3 column names are given, but there are only 2 columns
            SELECT *                                           |  8 | SELECT * needs a FROM clause
            SELECT sum(*) FROM a                               | 12 | * can stand only by itself
            SELECT cuont(k) FROM a                             |  8 | function "cuont" does not exist; did you mean "count"?
            SELECT tally_agg(k) FROM a                         |  8 | function "tally_agg" does not exist
            SELECT sum(town) FROM shop                         |  8 | function sum(VARCHAR) does not exist
            SELECT abs(DISTINCT k) FROM a                      |  8 | abs is not an aggregate function
            SELECT 1, town + id FROM shop                      | 11 | operator does not exist: VARCHAR + INTEGER
            SELECT 1 FROM a WHERE k                            | 23 | the argument of WHERE must be BOOLEAN, not INTEGER
            SELECT 1 FROM a WHERE true AND k                   | 32 | the argument of AND must be BOOLEAN
            SELECT k.f FROM a                                  |  8 | cannot take field "f" of INTEGER
            SELECT 1, 123456789012345678901234567890123456789  | 11 | a decimal has at most 38 digits
            SELECT INTERVAL '1 day' HOUR                       |  8 | an interval with a unit after it takes a whole number
            SELECT k, 1 + x FROM a GROUP BY k                  | 15 | column "a.x" must appear in the GROUP BY clause
            SELECT k FROM a ORDER BY count(*)                  |  8 | column "a.k" must appear in the GROUP BY clause
            SELECT k FROM a GROUP BY k HAVING x > 1            | 35 | column "a.x" must appear in the GROUP BY clause
            SELECT * FROM a GROUP BY k                         |  8 | column "a.x" must appear in the GROUP BY clause
            SELECT 1 FROM a WHERE sum(x) > 1                   | 23 | an aggregate function is not allowed in WHERE
            SELECT sum(max(x)) FROM a                          | 12 | an aggregate function is not allowed in the argument of another
            SELECT 1 + sum(x) FROM a GROUP BY 1                | 35 | an aggregate function is not allowed in GROUP BY
            SELECT k FROM a GROUP BY 2                         | 26 | GROUP BY position 2 is not in the select list
            SELECT k FROM a ORDER BY 'k'                       | 26 | a constant in ORDER BY must be the position of a column
            SELECT k AS v, x AS v FROM a ORDER BY v            | 39 | ORDER BY "v" is ambiguous
            SELECT DISTINCT k FROM a ORDER BY x                | 35 | with SELECT DISTINCT, ORDER BY can use only what is selected
            SELECT 1 LIMIT 1.5                                 | 16 | LIMIT takes a whole number
            SELECT 1 UNION SELECT 1, 2                         | 16 | each query of UNION must have the same number of columns
            SELECT k FROM a UNION SELECT z FROM c              | 23 | column "k": UNION types cannot be matched: INTEGER, VARCHAR
            VALUES (1), (1, 2)                                 | 13 | the rows of VALUES must be of one length
            INSERT INTO a VALUES (1, 1), (2, 'abc')            | 34 | column "x":
            INSERT INTO a VALUES (1, true)                     | 26 | column "x": cannot assign BOOLEAN to INTEGER
            INSERT INTO a VALUES (1, 1 / 0)                    | 26 | division by zero
            INSERT INTO a VALUES (1, 2, 3)                     | 15 | INSERT has more values than columns: 3 for 2
            INSERT INTO a (k, x) SELECT 1                      | 22 | INSERT has fewer values than columns: 1 for 2
            INSERT INTO shop (twon) VALUES ('x')               | 19 | column "twon" does not exist in "shop"; did you mean "town"?
            UPDATE a SET k = 1, k = 2                          | 21 | column "k" is given more than once
            UPDATE a SET k = max(x)                            | 18 | an aggregate function is not allowed in UPDATE
            DELETE FROM a WHERE y = 1                          | 21 | column "y" does not exist
            """)
    void mistakesAreLocatedAndExplained(String statement, int column, String message) {
        assertThatThrownBy(() -> database.execute(statement))
                .isInstanceOf(FreshetException.class)
                .hasMessageStartingWith("line 1, column " + column + ": " + message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            SELECT 1 FROM b FOR SYSTEM_TIME AS OF x                      | FOR SYSTEM_TIME AS OF outside the right side of a join
            WITH RECURSIVE t AS (SELECT 1) TABLE t                       | WITH RECURSIVE
            SELECT 1 FROM (a JOIN b USING (k)) j                         | an alias for a join in parentheses
            SELECT sum(k) OVER (ROWS 1 PRECEDING EXCLUDE TIES) FROM a    | EXCLUDE TIES
            SELECT array_agg(k ORDER BY x) OVER () FROM a                | ORDER BY among the arguments of a window function
            SELECT generate_series(1.5, 3)                               | generate_series of DECIMAL(11,1)
            SELECT $1                                                    | a parameter such as $1 that is not one of a SQL function
            SELECT random() IN (SELECT k FROM a)                         | random() in what is compared with a subquery's rows
            WITH t AS (SELECT random()) SELECT 1 FROM t, t u             | a second use of a WITH query that calls random()
            SELECT CASE floor(random()) WHEN 0 THEN 1 WHEN 1 THEN 2 END  | random() between CASE and WHEN
            """)
    void whatIsNotBuiltIsRefusedByName(String query, String feature) {
        assertThatThrownBy(() -> database.select(query))
                .isInstanceOfSatisfying(
                        FreshetException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.NOT_SUPPORTED))
                .hasMessageEndingWith(": " + feature + " is not supported");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            SELECT k, random() AS r FROM a                     | 11 | random() cannot be maintained
            SELECT sold < now() AS past FROM sale              | 15 | now() cannot be maintained
            SELECT * FROM (VALUES (CURRENT_DATE)) t            | 24 | current_date() cannot be maintained
            SELECT * FROM a, b                                 |  1 | column "k" is in the result more than once
            """)
    void aViewRefusesWhatAQueryMayDo(String query, int column, String message) {
        database.select(query);
        assertThatThrownBy(() -> database.view(query))
                .hasMessageStartingWith("line 2, column " + column + ": " + message);
    }

    /** Drops, repeats and swaps the words of good queries. */
    @Test
    void aMangledQueryIsPlannedOrRefusedWithAPosition() throws IOException {
        Random random = new Random(7);
        List<String> queries = Database.script("queries.sql");
        List<List<String>> words = queries.stream()
                .map(query -> List.of(query.split(" |(?=[(),])|(?<=[(])")))
                .toList();
        for (int trial = 0; trial < 20_000; trial++) {
            List<String> mangled = new ArrayList<>(words.get(random.nextInt(words.size())));
            List<String> other = words.get(random.nextInt(words.size()));
            int at = random.nextInt(mangled.size());
            switch (random.nextInt(3)) {
                case 0 -> mangled.remove(at);
                case 1 -> mangled.add(at, other.get(random.nextInt(other.size())));
                default -> mangled.set(at, other.get(random.nextInt(other.size())));
            }
            String query = "SELECT * FROM (" + String.join(" ", mangled) + ") q";
            Throwable failure = catchThrowable(() -> database.query(query));
            if (failure != null) {
                assertThat(failure).as(query).isInstanceOf(FreshetException.class);
                assertThat(failure.getMessage()).as(query).matches("line 1, column [1-9].*|(?!line).*");
            }
        }
    }
}
