package io.freshet.runtime;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** The folders of this machine that statements may name. */
public record LocalPaths(List<Path> folders) {
    private static final Pattern REMOTE = Pattern.compile("(?i)(jdbc:)?(?!file:|local:|sqlite:)[a-z][a-z0-9+.-]*://.*");

    public static boolean isLocal(String location) {
        return !REMOTE.matcher(location).matches();
    }

    public static Path pathOf(String location) {
        return Path.of(location.replaceFirst("^(file|local):(//)?", ""));
    }

    /** Whether a location is on another machine, or within one of the folders. */
    public boolean allows(String location) {
        if (!isLocal(location)) {
            return true;
        }
        // A glob can spell ".." in ways that no path shows, so neither is taken.
        if (location.indexOf(0) >= 0
                || location.contains("..")
                || !pathOf(location).isAbsolute()) {
            return false;
        }
        Path path = withoutLinks(pathOf(location));
        return folders.stream().map(LocalPaths::withoutLinks).anyMatch(path::startsWith);
    }

    private static Path withoutLinks(Path path) {
        Path absolute = path.toAbsolutePath().normalize();
        try {
            return absolute.toRealPath();
        } catch (IOException e) {
            Path parent = absolute.getParent();
            return parent == null ? absolute : withoutLinks(parent).resolve(absolute.getFileName());
        }
    }
}
