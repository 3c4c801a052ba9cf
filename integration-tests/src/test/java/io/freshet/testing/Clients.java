package io.freshet.testing;

import com.google.common.collect.Lists;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/** Programs that tests use as clients of a server. */
public enum Clients {
    PSQL(() -> Programs.findOrInstall("psql", List.of("--version"), "postgresql", "postgresql")),
    PROMTOOL(() -> Programs.findOnPath("promtool")),
    CHROMIUM(() -> Programs.findOnPath("chromium")),
    /** A Python that has psycopg2. */
    PSYCOPG(Clients::findPsycopg);

    private static final Duration LIMIT = Duration.ofMinutes(4);

    private final Provider<Path> program;

    Clients(Callable<Path> finder) {
        program = new Provider<>(name(), new Provider.Policy(System.getenv(), () -> true), finder, finder);
    }

    private static Path findPsycopg() throws IOException, MissingServiceException {
        Path system = Path.of("/usr/bin/python3");
        List<String> probe = List.of("-c", "import psycopg2");
        return Programs.works(system, probe)
                ? system
                : Programs.findOrInstall("python3", probe, "psycopg2", "psycopg2");
    }

    /** The program with these arguments, and with none of the user's settings for PostgreSQL. */
    public ProcessBuilder command(String... arguments) {
        ProcessBuilder builder =
                Programs.builder(new ArrayList<>(Lists.asList(program.get().toString(), arguments)), Map.of());
        builder.environment().keySet().removeIf(name -> name.startsWith("PG"));
        return builder;
    }

    /** Runs the program, which must succeed, and gives its standard output. */
    public String run(String... arguments) throws IOException {
        return outputOf(command(arguments));
    }

    /** The same for any command. */
    public static String outputOf(ProcessBuilder command) throws IOException {
        return Programs.run(command, LIMIT);
    }
}
