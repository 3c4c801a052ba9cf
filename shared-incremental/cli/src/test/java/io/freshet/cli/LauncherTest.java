package io.freshet.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Runs a copy of {@code ./freshet} in a small project, whose {@code mvnw} only hands over this test's class path. */
@Timeout(120)
class LauncherTest {
    private static final String MAVEN = """
            #!/bin/sh
            echo maven is running
            test ! -e broken || exit 1
            output=shared-incremental/cli/target/launcher
            mkdir -p $output
            "$JAVA_HOME/bin/jar" cf $output/cli.jar pom.xml
            printf %s "$LIBRARIES" >$output/libraries
            """;

    @TempDir
    Path folder;

    private Path project;
    private Path source;

    @BeforeEach
    void makeProject() throws IOException {
        project = Files.createDirectory(folder.resolve("my project"));
        Files.copy(Path.of("../../freshet"), project.resolve("freshet"), StandardCopyOption.COPY_ATTRIBUTES);
        assertThat(Files.writeString(project.resolve("mvnw"), MAVEN).toFile().setExecutable(true))
                .isTrue();
        Files.copy(
                Path.of("../../config/jvm.options"),
                Files.createDirectory(project.resolve("config")).resolve("jvm.options"));
        Files.writeString(project.resolve("pom.xml"), "<project/>");
        source = Files.createDirectories(project.resolve("shared-incremental/cli/src/main"))
                .resolve("A.java");
        Files.writeString(source, "one");
    }

    @Test
    void buildsOnlyWhatIsMissingOrStaleAndKeepsStandardOutputClean() throws Exception {
        Invocation first = launch("--help");
        assertThat(first.err()).contains("Building Freshet");
        assertThat(first.out()).startsWith("Usage: freshet");
        assertThat(launch("--help")).isEqualTo(new Invocation(0, first.out(), ""));

        Path compiled = Files.createFile(project.resolve("shared-incremental/cli/target/launcher/A.class"));
        Files.setLastModifiedTime(Files.writeString(source, "two"), FileTime.fromMillis(0));
        assertThat(launch("--help").err()).contains("Building Freshet");
        assertThat(compiled)
                .as("what Maven would take for newer than its source")
                .doesNotExist();
    }

    @Test
    void failedBuildRunsNothingAndIsTriedAgain() throws Exception {
        Path broken = Files.createFile(project.resolve("broken"));
        Invocation failed = launch("--help");
        assertThat(failed.status()).isEqualTo(1);
        assertThat(failed.out()).isEmpty();
        assertThat(failed.err()).contains("maven is running", "the build failed");

        Files.delete(broken);
        assertThat(launch("--help").status()).isZero();
    }

    @Test
    void signalReachesTheShellWhichKeepsItsData() throws Exception {
        Process shell = launcher("sql", "--format", "json").start();
        try {
            BufferedWriter in = shell.outputWriter(UTF_8);
            BufferedReader out = shell.inputReader(UTF_8);
            in.append("CREATE TABLE t (word VARCHAR);").flush();
            assertThat(out.readLine()).doesNotContain("error");
            in.append("INSERT INTO t VALUES ('żółw');").flush();
            assertThat(out.readLine()).doesNotContain("error");
            assertThat(shell.toHandle().children()).isEmpty();

            shell.toHandle().destroy();
            assertThat(shell.waitFor()).isEqualTo(143);
        } finally {
            shell.destroyForcibly();
        }
        Invocation again =
                Invocation.of("sql", "--home", folder + "/.freshet", "--format", "csv", "-e", "SELECT * FROM t");
        assertThat(again.out()).isEqualTo("word\nżółw\n");
    }

    private Invocation launch(String... arguments) throws IOException, InterruptedException {
        Process process = launcher(arguments).start();
        String out = new String(process.getInputStream().readAllBytes(), UTF_8);
        return new Invocation(process.waitFor(), out, Files.readString(folder.resolve("err")));
    }

    private ProcessBuilder launcher(String... arguments) {
        ProcessBuilder builder = new ProcessBuilder(
                        Lists.asList(project.resolve("freshet").toString(), arguments))
                .directory(folder.toFile())
                .redirectError(folder.resolve("err").toFile());
        builder.environment()
                .put(
                        "LIBRARIES",
                        Splitter.on(':')
                                .splitToStream(System.getProperty("java.class.path"))
                                .filter(entry -> Files.exists(Path.of(entry)))
                                .collect(Collectors.joining(":")));
        builder.environment().put("FRESHET_JAVA_OPTS", "-XX:TieredStopAtLevel=1");
        builder.environment().put("LC_ALL", "C");
        return builder;
    }
}
