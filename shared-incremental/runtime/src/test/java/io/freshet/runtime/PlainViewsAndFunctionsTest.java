package io.freshet.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PlainViewsAndFunctionsTest extends OneProcess {
    @BeforeEach
    void define() {
        run(
                "CREATE TABLE t (id INT, x INT)",
                "INSERT INTO t VALUES (1, 10), (2, 20)",
                "CREATE FUNCTION twice(n INT) RETURNS BIGINT LANGUAGE SQL AS $$SELECT n * 2$$",
                "CREATE /* é😀 */ VIEW big (id, doubled) AS SELECT id, twice(x) FROM t WHERE x > 10;");
    }

    @Test
    void aMaterializedViewExpandsThemAndFollowsTheirInputs() {
        run(
                "CREATE FUNCTION plus(INT, DOUBLE PRECISION) RETURNS INT\nRETURN $1 + $2",
                "CREATE MATERIALIZED VIEW v AS SELECT plus(id, doubled) AS n FROM big");
        restart();
        run("INSERT INTO t VALUES (3, 30)");
        assertThat(rows("v")).containsExactly("42", "63");
        assertThat(node.query("DESCRIBE big")).containsExactly("id INTEGER f", "doubled BIGINT f");
    }

    @Test
    void whatTheyUseCannotGoOrChangeUnderThem() {
        assertRefused("DROP FUNCTION twice(INT)", "view \"big\"");
        assertRefused("ALTER TABLE t RENAME TO u", "view \"big\"");
        assertRefused("CREATE OR REPLACE VIEW big AS SELECT * FROM big", "used by");
        run(
                "CREATE OR REPLACE VIEW big AS SELECT max(x) FROM t",
                "DROP FUNCTION twice",
                "CREATE MATERIALIZED VIEW v AS SELECT * FROM big");
        assertRefused("CREATE OR REPLACE VIEW big AS SELECT 1", "materialized view \"v\"");
        run("DROP TABLE t CASCADE");
        assertThat(node.query("SHOW VIEWS")).isEmpty();
    }

    @Test
    void aMistakeIsFoundAtCreate() {
        assertRefused("CREATE FUNCTION f(n INT) RETURNS INT RETURN m + 1", "\"m\"");
        assertRefused("CREATE FUNCTION f(n INT) RETURNS INT LANGUAGE python AS 'x'", "SQL");
        assertRefused("CREATE VIEW w AS SELECT nope FROM t", "nope");
    }
}
