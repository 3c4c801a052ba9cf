package io.freshet.cli.shell;

import io.freshet.cli.output.Format;
import io.freshet.cli.process.HomeOption;
import io.freshet.cli.process.Lifetime;
import io.freshet.cli.process.Streams;
import io.freshet.runtime.Freshet;
import io.freshet.runtime.Settings;
import io.freshet.sql.parser.ScriptStatement;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The {@code freshet sql} command. */
@Command(
        name = "sql",
        sortOptions = false,
        description = {
            "Runs SQL, and maintains the views meanwhile unless another process does.",
            "Statements come from -f and -e, in the order given, or else from standard input."
        })
public final class SqlCommand implements Callable<Integer> {
    private final Streams streams;
    private final Lifetime lifetime;

    @Mixin
    HomeOption home = new HomeOption();

    @ArgGroup(multiplicity = "0..*")
    List<Script> scripts = new ArrayList<>();

    @Option(names = "--format", paramLabel = "FORMAT", description = "table, csv or json. Default: table.")
    Format format = Format.TABLE;

    public SqlCommand(Streams streams, Lifetime lifetime) {
        this.streams = streams;
        this.lifetime = lifetime;
    }

    @Override
    public Integer call() throws IOException {
        scripts.forEach(Script::check);
        Settings settings = Settings.load(home.path());
        Freshet freshet = lifetime.open(() -> Freshet.open(settings));
        StatementRunner runner = lifetime.open(() -> new StatementRunner(freshet.newSession(), format, streams));
        if (!scripts.isEmpty()) {
            for (Script script : scripts) {
                if (!script.run(runner)) {
                    return 1;
                }
            }
        } else if (format == Format.JSON) {
            StatementStream.read(streams.in(), statement -> {
                runner.run(ScriptStatement.of(statement.text()));
                return true;
            });
        } else if (streams.terminal()) {
            lifetime.open(() ->
                            new Prompt(Prompt.systemTerminal(), settings.home().resolve("history"), runner))
                    .run();
        } else {
            return StatementStream.read(streams.in(), runner::run) ? 0 : 1;
        }
        return 0;
    }
}
