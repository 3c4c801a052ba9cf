package io.freshet.runtime.secret;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The keys that a process has. The first encrypts, and all decrypt.
 *
 * @param origin the file or variable that they come from
 * @param lost the ids of keys that the operator has given up
 */
record KeyRing(String origin, List<Key> keys, Set<String> lost) {
    private static final String LOST = "lost ";
    private static final SecureRandom RANDOM = new SecureRandom();

    /** Entries are separated by line ends or commas: a key in Base64, or {@code lost ID}. */
    static KeyRing parse(String origin, String text) {
        List<Key> keys = new ArrayList<>();
        Set<String> lost = new HashSet<>();
        for (String entry :
                Splitter.onPattern("[\\n,]").trimResults().omitEmptyStrings().split(text)) {
            if (entry.startsWith(LOST)) {
                lost.add(entry.substring(LOST.length()).strip());
            } else if (entry.matches("[A-Za-z0-9+/]{43}=?")) {
                keys.add(new Key(Base64.getDecoder().decode(entry)));
            } else {
                throw new FreshetException(
                        ErrorCode.INVALID_OPTION,
                        origin
                                + " must hold keys of 32 bytes in Base64, one to a line, such as \"openssl rand -base64 32\" prints");
            }
        }
        return new KeyRing(origin, keys, lost);
    }

    /** A file that does not exist has no keys. */
    static KeyRing read(Path file) {
        try {
            return parse(file.toString(), Files.readString(file, ISO_8859_1));
        } catch (NoSuchFileException e) {
            return new KeyRing(file.toString(), List.of(), Set.of());
        } catch (IOException e) {
            throw failure("read", file, e);
        }
    }

    /** Makes a file with a new key, which only its owner can read, unless another process has just made it. */
    static KeyRing create(Path file) {
        byte[] material = new byte[Key.BYTES];
        RANDOM.nextBytes(material);
        try {
            Path folder = Files.createDirectories(requireNonNull(file.getParent()));
            Path draft = Files.createTempFile(folder, "secret", null);
            try {
                Files.writeString(
                        draft,
                        Base64.getEncoder().encodeToString(material) + "\n",
                        StandardOpenOption.WRITE,
                        StandardOpenOption.SYNC);
                Files.createLink(file, draft);
            } finally {
                Files.delete(draft);
            }
            try (FileChannel entries = FileChannel.open(folder)) {
                entries.force(true);
            }
        } catch (FileAlreadyExistsException e) {
            return read(file);
        } catch (IOException e) {
            throw failure("write", file, e);
        }
        return read(file);
    }

    private static FreshetException failure(String action, Path file, IOException cause) {
        return new FreshetException(
                ErrorCode.INVALID_OPTION,
                "cannot %s the key file %s (%s); %s or %s names another key"
                        .formatted(
                                action,
                                file,
                                cause.getClass().getSimpleName(),
                                SecretSettings.KEY_FILE,
                                SecretSettings.KEY_VARIABLE),
                cause);
    }

    Optional<Key> find(String id) {
        return keys.stream().filter(key -> key.id().equals(id)).findFirst();
    }

    /** The error for something, such as "its password is", that needs a key which is not here. */
    FreshetException lacks(String subject, String id) {
        return new FreshetException(
                ErrorCode.INVALID_OPTION,
                "%s encrypted with key %s, but %s; give this process the deployment's secret.key there, or by %s or %s"
                        .formatted(
                                subject,
                                id,
                                keys.isEmpty()
                                        ? "there is no key in " + origin
                                        : origin + " holds key " + String.join(", ", Lists.transform(keys, Key::id)),
                                SecretSettings.KEY_FILE,
                                SecretSettings.KEY_VARIABLE));
    }
}
