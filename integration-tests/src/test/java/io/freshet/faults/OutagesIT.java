package io.freshet.faults;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.freshet.faults.Stack.Service;
import io.freshet.shell.Shell;
import io.freshet.testing.Patience;
import io.freshet.testing.TcpProxy;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * One pipeline in a real process goes through each mishap in turn, under traffic, and its results are exact after each.
 * It waits for real time-outs and leases, so it runs only with {@code -Doutages=true}.
 */
@EnabledIfSystemProperty(named = "outages", matches = "true")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(value = 15, unit = TimeUnit.MINUTES)
class OutagesIT {
    private Stack stack;
    private Shell shell;
    private int processes;

    @BeforeAll
    void start(@TempDir Path folder) throws Exception {
        stack = new Stack(folder);
        shell = stack.start(process());
        stack.define(shell);
    }

    private String process() {
        return "process" + processes;
    }

    @BeforeEach
    void flow() {
        stack.traffic.resume();
    }

    @AfterEach
    void judge() throws Exception {
        for (Service service : Service.values()) {
            stack.proxy(service).set(TcpProxy.State.UP);
        }
        stack.awaitExactResults();
    }

    @AfterAll
    void stop() throws Exception {
        if (stack != null) {
            stack.close();
        }
    }

    static Stream<Arguments> outages() {
        return Stream.of(TcpProxy.State.DOWN, TcpProxy.State.HANGING)
                .flatMap(state -> Stream.of(Service.values()).map(service -> Arguments.of(service, state)));
    }

    @ParameterizedTest
    @MethodSource("outages")
    void anOutageIsReportedAndEndsWithNothingLostOrRepeated(Service service, TcpProxy.State state) throws Exception {
        int logged = stack.log(process()).length();
        stack.proxy(service).set(state);

        Patience.until(() -> assertThat(stack.log(process()).substring(logged)).contains("is failing"));
        if (service == Service.MINIO) {
            Patience.until(() -> assertThat(stack.log(process()).substring(logged))
                    .contains(stack.proxy(service).uri()));
        }
        if (service == Service.KAFKA || service == Service.POSTGRES) {
            String failing = service == Service.KAFKA ? "events" : "bank";
            String spared = service == Service.KAFKA ? "checking" : "totals";
            Patience.until(() -> assertThat(
                            shell.run("SELECT name FROM system.relations WHERE status = 'failing' AND lag_ms > 0"))
                    .contains(List.of(failing)));
            List<String> before = stack.committed(spared);
            Patience.until(() -> assertThat(stack.committed(spared)).isNotEqualTo(before));
        }
    }

    @Test
    void afterSigkillAProcessWithAnEmptiedHomeGoesOn() throws Exception {
        List<String> before = stack.committed("totals");
        Patience.until(() -> assertThat(stack.committed("totals")).isNotEqualTo(before));
        shell.kill();
        MoreFiles.deleteDirectoryContents(stack.home(process()), RecursiveDeleteOption.ALLOW_INSECURE);

        shell = stack.start(process());
        awaitHolder(shell);
    }

    @Test
    void afterSigstopARivalTakesOverAndTheLoserIsFencedAndSaysSo() throws Exception {
        String loserName = process();
        Shell loser = shell;
        processes++;
        shell = stack.start(process());
        awaitHolder(loser);
        int logged = stack.log(loserName).length();

        loser.signal("STOP");
        awaitHolder(shell);
        List<String> before = stack.committed("totals");
        Patience.until(() -> assertThat(stack.committed("totals")).isNotEqualTo(before));
        loser.signal("CONT");

        Patience.until(() -> assertThat(stack.log(loserName).substring(logged))
                .contains("has lost the lease to process " + shell.pid()));
        loser.run("FLUSH");
        loser.close();
    }

    private void awaitHolder(Shell holder) throws Exception {
        Patience.until(() -> assertThat(
                        shell.run("SELECT holder FROM system.maintainer").get(0).get(0))
                .startsWith("process " + holder.pid() + " "));
    }
}
