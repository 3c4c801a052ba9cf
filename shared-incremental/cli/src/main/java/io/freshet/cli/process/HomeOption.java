package io.freshet.cli.process;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.CommandLine.Option;

/** The {@code --home} option. */
public final class HomeOption {
    private static final Path DEFAULT = Path.of(".freshet");

    @Option(
            names = "--home",
            paramLabel = "DIR",
            description = "Where settings and local data are kept. Default: .freshet.")
    Path path = DEFAULT;

    /** The home, which need not exist yet. */
    public Path path() {
        if (Files.exists(path) && !Files.isDirectory(path)) {
            throw new FreshetException(ErrorCode.INVALID_OPTION, "the home " + path + " is not a directory");
        }
        return path;
    }

    /** The words that give another command this home, after a space; nothing for the default. */
    public String asArguments() {
        return path.equals(DEFAULT) ? "" : " --home '" + path.toString().replace("'", "'\\''") + "'";
    }
}
