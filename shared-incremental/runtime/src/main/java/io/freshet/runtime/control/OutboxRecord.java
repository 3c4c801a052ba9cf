package io.freshet.runtime.control;

import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import io.freshet.runtime.outbox.ChangeFile;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The changes that one consumer has yet to take, by epoch. Old entries are moved out to pages, so that neither the record
 * nor the coordinator's memory grows with each checkpoint of a long pause.
 *
 * @param taken all up to this epoch is gone, though the first page may still list some of it
 * @param takenMillis the time of the last entry that expired
 * @param sealed the last epoch that has, or would have had, an entry
 * @param pages they come before the entries
 * @param loose what has been written since that epoch, and is no state of the query that a consumer may see
 * @param refused an epoch that the consumer was found to hold but had not been given, or 0
 */
public record OutboxRecord(
        long taken,
        long takenMillis,
        long sealed,
        List<Page> pages,
        List<Entry> entries,
        List<ChangeFile> loose,
        long refused) {
    public static final OutboxRecord EMPTY = new OutboxRecord(0, 0, 0, List.of(), List.of(), List.of(), 0);

    /** The changes of one checkpoint. */
    public record Entry(long epoch, long millis, List<ChangeFile> files) {
        Extent extent() {
            return new Extent(
                    1,
                    files.stream().mapToLong(ChangeFile::rows).sum(),
                    files.stream().mapToLong(ChangeFile::bytes).sum(),
                    millis);
        }
    }

    /** A file that holds a {@link Listing}. */
    public record Page(String location, long lastEpoch, long lastMillis, Extent extent) {}

    public record Listing(List<Entry> entries) {}

    /** How much some entries hold, and the time of the oldest, which is the greatest value if there are none. */
    public record Extent(long epochs, long rows, long bytes, long oldestMillis) {
        public static Extent of(Stream<Extent> parts) {
            return parts.reduce(
                    new Extent(0, 0, 0, Long.MAX_VALUE),
                    (a, b) -> new Extent(
                            a.epochs + b.epochs,
                            a.rows + b.rows,
                            a.bytes + b.bytes,
                            Math.min(a.oldestMillis, b.oldestMillis)));
        }
    }

    public OutboxRecord {
        pages = List.copyOf(pages);
        entries = List.copyOf(entries);
        loose = List.copyOf(loose);
    }

    /** Whether it has no entry. */
    public boolean isEmpty() {
        return pages.isEmpty() && entries.isEmpty();
    }

    /** Whether it may have an entry of this epoch or an earlier one. */
    public boolean holdsUpTo(long epoch) {
        return epoch > taken
                && (!pages.isEmpty() || (!entries.isEmpty() && entries.get(0).epoch() <= epoch));
    }

    /** Whether a page may list a file that was written in this epoch and has yet to be taken. */
    public boolean pagesSpan(long epoch) {
        return epoch > taken
                && !pages.isEmpty()
                && epoch <= pages.get(pages.size() - 1).lastEpoch();
    }

    public Extent extent() {
        return Extent.of(
                Stream.concat(pages.stream().map(Page::extent), entries.stream().map(Entry::extent)));
    }

    /** The first entries after an epoch, at most a page of them; none only if there are none. */
    public List<Entry> next(long epoch, Documents documents) {
        long after = Math.max(epoch, taken);
        return pages.stream()
                .filter(page -> page.lastEpoch() > after)
                .findFirst()
                .map(page -> read(page, documents))
                .orElse(entries)
                .stream()
                .filter(entry -> entry.epoch() > after)
                .toList();
    }

    public OutboxRecord withLoose(List<ChangeFile> files) {
        return new OutboxRecord(taken, takenMillis, sealed, pages, entries, files, refused);
    }

    /** The same, until something is taken, with a note that the consumer's epoch of this number is not this outbox's. */
    public OutboxRecord refusing(long epoch) {
        return new OutboxRecord(taken, takenMillis, sealed, pages, entries, loose, epoch);
    }

    /** The same, with the loose files as the entry of an epoch. */
    public OutboxRecord seal(long epoch, long millis) {
        List<Entry> all = new ArrayList<>(entries);
        if (!loose.isEmpty()) {
            // A time is a reader's place too, so it must rise even if a clock does not.
            long last = entries.isEmpty()
                    ? takenMillis
                    : entries.get(entries.size() - 1).millis();
            all.add(new Entry(epoch, Math.max(millis, last + 1), loose));
        }
        return new OutboxRecord(taken, takenMillis, epoch, pages, all, List.of(), refused);
    }

    /** What is left once all up to an epoch has been taken. */
    public OutboxRecord after(long epoch) {
        return epoch <= taken ? this : after(epoch, takenMillis);
    }

    /** What is left once the entries before a time have expired. A page stays until all of it has. */
    public OutboxRecord since(long millis) {
        OutboxRecord rest = this;
        while (!rest.pages.isEmpty() && rest.pages.get(0).lastMillis() < millis) {
            rest = rest.after(rest.pages.get(0).lastEpoch(), rest.pages.get(0).lastMillis());
        }
        while (rest.pages.isEmpty()
                && !rest.entries.isEmpty()
                && rest.entries.get(0).millis() < millis) {
            rest = rest.after(rest.entries.get(0).epoch(), rest.entries.get(0).millis());
        }
        return rest;
    }

    private OutboxRecord after(long epoch, long millis) {
        return new OutboxRecord(
                epoch,
                millis,
                sealed,
                pages.stream().filter(page -> page.lastEpoch() > epoch).toList(),
                entries.stream().filter(entry -> entry.epoch() > epoch).toList(),
                loose,
                0);
    }

    /** The same, with its oldest entries moved to a page, which the function writes. */
    public OutboxRecord paged(int count, Function<Listing, String> writer) {
        List<Entry> moved = entries.subList(0, count);
        Entry last = moved.get(count - 1);
        Page page = new Page(
                writer.apply(new Listing(moved)),
                last.epoch(),
                last.millis(),
                Extent.of(moved.stream().map(Entry::extent)));
        return new OutboxRecord(
                taken,
                takenMillis,
                sealed,
                Stream.concat(pages.stream(), Stream.of(page)).toList(),
                entries.subList(count, entries.size()),
                loose,
                refused);
    }

    /** The files that it names itself. */
    public Stream<String> namedFiles() {
        return Streams.concat(
                pages.stream().map(Page::location),
                filesOf(entries),
                loose.stream().map(ChangeFile::location));
    }

    /** The files that it needs, but for those in the pages that it shares with another outbox. */
    public Set<String> filesApartFrom(OutboxRecord other, Documents documents) {
        Stream<String> paged = Sets.difference(Set.copyOf(pages), Set.copyOf(other.pages)).stream()
                .flatMap(page -> filesOf(read(page, documents)));
        return Stream.concat(namedFiles(), paged).collect(Collectors.toSet());
    }

    private static Stream<String> filesOf(List<Entry> entries) {
        return entries.stream().flatMap(entry -> entry.files().stream()).map(ChangeFile::location);
    }

    private static List<Entry> read(Page page, Documents documents) {
        return documents.read(page.location(), Listing.class).entries();
    }
}
