package io.freshet.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.runtime.Freshet;
import io.freshet.runtime.Session;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FingerprintTest {
    @Test
    void aFileWithDeletesGivesOnlyTheTablesColumns(@TempDir Path folder) throws IOException {
        try (Freshet freshet = Lakehouse.open(folder, new BenchmarkOptions())) {
            Session session = freshet.newSession();
            session.execute("CREATE TABLE t (n BIGINT PRIMARY KEY)");
            session.execute("INSERT INTO t VALUES (1), (2)");
            session.execute("DELETE FROM t WHERE n = 1");
        }

        assertThat(Fingerprint.ofTable(Lakehouse.metadata(folder, "t"))).isEqualTo(Fingerprint.EMPTY.with(List.of(2L)));
    }
}
