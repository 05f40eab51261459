// The studies in this browser's storage. IndexedDB has room for a library, which localStorage has not.

/**
 * @typedef {{name: string, rule: string, games: Api.GameTree[]}} Contents
 * @typedef {{id: string, revision: number}} Ticket Names a study, and the save that this tab last saw.
 * @typedef {Ticket & {title: string, changed: number, place: number[]}} Entry
 */

/** The entries are apart, so that listing them reads no games. */
const STORES = ["entries", "contents"];

/** @type {Promise<IDBDatabase> | undefined} */
let database;

/** @type {<T>(request: IDBRequest<T>) => Promise<T>} */
const resultOf = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/** @type {<T>(mode: IDBTransactionMode, work: (entries: IDBObjectStore, contents: IDBObjectStore) => Promise<T>) => Promise<T>} */
async function transact(mode, work) {
  if (!database) {
    const request = indexedDB.open("five.studies", 1);
    request.onupgradeneeded = () => STORES.forEach((name) => request.result.createObjectStore(name));
    database = resultOf(request);
  }
  const transaction = (await database).transaction(STORES, mode);
  const ended = new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(transaction.error);
  });
  const [entries, contents] = STORES.map((name) => transaction.objectStore(name));
  return (await Promise.all([work(entries, contents), ended]))[0];
}

/** @returns {Ticket} */
export const newTicket = () => ({ id: `${Date.now()}-${Math.random().toString(36).slice(2)}`, revision: 0 });

/**
 * If another tab has saved the study meanwhile, this one becomes a copy, and the ticket names that.
 * @type {(ticket: Ticket, about: {title: string, place: number[]}, study: Contents) => Promise<void>}
 */
export const save = (ticket, about, study) =>
  transact("readwrite", async (entries, contents) => {
    const stored = await resultOf(entries.get(ticket.id));
    if (stored && stored.revision !== ticket.revision) Object.assign(ticket, newTicket());
    ticket.revision += 1;
    entries.put({ ...ticket, ...about, changed: Date.now() }, ticket.id);
    contents.put(study, ticket.id);
  });

/** @type {(id: string) => Promise<[Entry | undefined, Contents | undefined]>} */
export const load = (id) =>
  transact("readonly", (entries, contents) => Promise.all([resultOf(entries.get(id)), resultOf(contents.get(id))]));

/** @type {() => Promise<Entry[]>} The latest first. */
export const list = () =>
  transact("readonly", async (entries) => (await resultOf(entries.getAll())).sort((a, b) => b.changed - a.changed));

/** @param {string} id */
export const remove = (id) =>
  transact("readwrite", async (entries, contents) => {
    entries.delete(id);
    contents.delete(id);
  });
