package io.freshet.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.freshet.engine.FreshetException;
import io.freshet.iceberg.catalog.CatalogSpec;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.ServiceConfigurationError;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import org.apache.iceberg.catalog.Catalog;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Real threads, each of which meets an error that no code expects, as from a broken driver. */
@Timeout(120)
class ThreadFailuresTest {
    @Test
    void maintenanceGoesOnWhicheverThreadMeetsAnError(@TempDir Path home) throws InterruptedException {
        Faults faults = new Faults();
        Host host = new Host() {
            @Override
            public Catalog openCatalog(CatalogSpec spec) {
                return faults.wrap(spec.open());
            }
        };
        try (Freshet other = Freshet.open(Settings.of(home, Map.of("maintain", "false")));
                Freshet holder = Freshet.open(Settings.of(home, Map.of("checkpoint.interval", "50ms")), host)) {
            Session client = other.newSession();
            client.execute("CREATE TABLE t (x INT)");
            holder.newSession().execute("CREATE MATERIALIZED VIEW v AS SELECT count(*) FROM t");
            for (String thread : List.of("coordinator", "lease", "background")) {
                Semaphore once = new Semaphore(1);
                CountDownLatch struck = new CountDownLatch(1);
                faults.set(call -> {
                    if (Thread.currentThread().getName().contains(thread) && once.tryAcquire()) {
                        struck.countDown();
                        throw new ServiceConfigurationError("injected fault " + call);
                    }
                });
                client.execute("INSERT INTO t VALUES (1)");
                struck.await();
            }

            // Another process's FLUSH needs all three threads.
            while (catchThrowableOfType(FreshetException.class, () -> client.execute("FLUSH")) != null) {
                Thread.sleep(50);
            }
            assertThat(Rows.of(client.execute("SELECT * FROM v"))).containsExactly("3");
        }
    }
}
