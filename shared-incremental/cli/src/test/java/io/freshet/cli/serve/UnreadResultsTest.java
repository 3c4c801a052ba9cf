package io.freshet.cli.serve;

import static io.freshet.cli.serve.Server.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.cli.postgres.PostgresService;
import io.freshet.runtime.Access;
import io.freshet.runtime.Freshet;
import io.freshet.runtime.Settings;
import java.net.InetAddress;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What happens while results that clients have left unread fill the memory kept for them. */
@Timeout(180)
class UnreadResultsTest {
    @Test
    void onlyQueriesAreRefusedSoNoChangeIsLost(@TempDir Path home) throws Exception {
        PostgresService.Limits limits = new PostgresService.Limits(2, 1 << 20, 2000, Duration.ofMinutes(1));
        try (Listeners listeners = new Listeners();
                Freshet freshet = Freshet.open(Settings.load(home));
                PostgresService service = new PostgresService(freshet, limits, Access.ALL, null, null)) {
            int port = listeners.listen(InetAddress.getByName("127.0.0.1"), 0, "--port", 2, service::accept);
            String address = "jdbc:postgresql://127.0.0.1:" + port + "/dev?user=root";
            try (Connection sql = DriverManager.getConnection(address);
                    Connection idle = DriverManager.getConnection(address);
                    Statement unread = idle.createStatement()) {
                run(sql, """
                        CREATE TABLE t (n INT);
                        INSERT INTO t SELECT * FROM generate_series(1, 1000);
                        CREATE SUBSCRIPTION changes FROM t WITH (retention = '1h');
                        DECLARE feed SUBSCRIPTION CURSOR FOR changes""");
                idle.setAutoCommit(false);
                unread.setFetchSize(1);
                assertThat(unread.executeQuery("SELECT * FROM t").next()).isTrue();

                assertThatThrownBy(() -> run(sql, "SELECT * FROM t ORDER BY n")).hasMessageContaining("yet to read");
                assertThat(run(sql, "DELETE FROM t WHERE n > 400 RETURNING n")).hasSize(600);
                assertThat(run(sql, "FETCH 1000 FROM feed WITH (timeout = '100s')"))
                        .hasSize(600);

                idle.commit();
                assertThat(run(sql, "SELECT * FROM t ORDER BY n")).hasSize(400);
            }
        }
    }
}
