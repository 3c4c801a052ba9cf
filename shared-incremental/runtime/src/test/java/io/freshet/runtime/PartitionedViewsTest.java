package io.freshet.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.UUID;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PartitionedViewsTest extends OneProcess {
    private static final String VIEW = "CREATE OR REPLACE MATERIALIZED VIEW v WITH (%s) AS SELECT * FROM t";

    @BeforeEach
    void define() {
        run(
                "CREATE TABLE t (id INT PRIMARY KEY, region VARCHAR) WITH (partitioning = 'region')",
                "INSERT INTO t VALUES (1, 'eu'), (2, 'us'), (3, 'eu'), (4, NULL)");
    }

    @Test
    void aRowThatChangesItsPartitionIsOnlyInTheNewOne() throws IOException {
        run(
                VIEW.formatted("partitioning = 'region', sorted_by = 'id DESC'"),
                sink(
                        "copy",
                        "SELECT * FROM v",
                        "type = 'upsert', primary_key = 'id', partition_by = 'bucket(2, id), region'"),
                "FLUSH",
                "UPDATE t SET region = 'us' WHERE id = 1");
        crash();
        run("INSERT INTO t VALUES (4, 'us')");

        for (String name : List.of("public.t", "public.v", "out.copy")) {
            assertThat(committed(name)).containsExactly("1 us", "2 us", "3 eu", "4 us");
            assertThat(node.table(name).spec().isPartitioned()).isTrue();
            try (var found = IcebergGenerics.read(node.table(name))
                    .where(Expressions.equal("region", "us"))
                    .build()) {
                assertThat(found).map(row -> row.getField("id")).containsExactlyInAnyOrder(1, 2, 4);
            }
        }
        assertThat(node.table("public.v").newScan().planFiles())
                .allMatch(task -> task.file().sortOrderId() == 1);
    }

    @Test
    void aReplacedViewKeepsItsTableOnlyIfTheLayoutIsTheSame() {
        run(VIEW.formatted("partitioning = 'bucket(id, 4)'"));
        UUID first = node.table("public.v").uuid();

        run(VIEW.formatted("partitioning = 'BUCKET(4, \"id\")'"));
        assertThat(node.table("public.v").uuid()).isEqualTo(first);

        run(VIEW.formatted("partitioning = 'region'"));
        assertThat(node.table("public.v").uuid()).isNotEqualTo(first);
        assertThat(committed("public.v")).hasSize(4);
        assertThat(node.table("public.v").spec().fields())
                .map(field -> field.name())
                .containsExactly("region");
    }

    @Test
    void aSinkFollowsTheLayoutThatAnotherEngineGivesItsTable() throws IOException {
        run(sink("copy", "SELECT * FROM t", "type = 'upsert', primary_key = 'id'"), "FLUSH");
        outside(lake -> lake.load(TableIdentifier.of("out", "copy"))
                .orElseThrow()
                .updateSpec()
                .addField("region")
                .commit());

        run("DELETE FROM t WHERE id = 2", "FLUSH", "UPDATE t SET region = 'asia' WHERE id = 1");

        assertThat(committed("out.copy")).containsExactly("1 asia", "3 eu", "4 NULL");
        assertThat(node.table("out.copy").newScan().planFiles())
                .anyMatch(task -> task.file().location().contains("/region=asia/"));
    }

    @Test
    void aBadLayoutCreatesNothing() {
        assertRefused(VIEW.formatted("partitioning = 'day(region)'"), "partitioning", "day does not apply", "region");
        assertRefused(
                sink("copy", "SELECT * FROM t", "type = 'append-only', sorted_by = 'regio'"), "sorted_by", "regio");

        assertThat(node.query("SELECT name FROM system.relations")).containsExactly("t");
    }
}
