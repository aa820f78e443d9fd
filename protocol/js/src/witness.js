/** The player's share in the seed: giving it in the lobby, and withdrawing it when the server drops it. */

import { toHex } from "./fairness.js";

/** @import { SeatInfo, Table, Witness } from "./index.js" */

export class WitnessKeeper {
  /** @type {Witness | undefined} */
  witness;
  /** @type {Witness | undefined} The share of our seat in a lobby, which an earlier client may have given. */
  #share;
  #give;
  #changed;

  /**
   * @param {(share: Witness) => void} give
   * @param {(witness: Witness) => void} changed
   */
  constructor(give, changed) {
    this.#give = give;
    this.#changed = changed;
  }

  /**
   * @param {Table} [table] Where we now are.
   * @param {SeatInfo} [seat] Ours there.
   */
  see(table, seat) {
    if (this.#share && !(seat && table?.table === this.#share.table)) this.#withdraw();
    if (!table || !seat) return;
    // Once the game has begun with us in it, nothing that the server says excuses a missing share.
    if (table.status !== "lobby") this.#share = undefined;
    else this.#seeLobby(table, seat.entropy);
  }

  /**
   * @param {Table} lobby
   * @param {string} [shown] Our seat's entropy.
   */
  #seeLobby({ table, commitment }, shown) {
    if (this.#share?.accepted && this.#share.entropy !== shown) this.#withdraw();
    if (this.#share) {
      if (this.#share.accepted || this.#share.entropy !== shown) return;
      this.#share = { ...this.#share, accepted: true };
      this.#publish(this.#share);
    } else if (shown) {
      this.#share = { table, commitment, entropy: shown, accepted: true };
    } else {
      const entropy = toHex(crypto.getRandomValues(new Uint8Array(16)));
      const share = { table, commitment, entropy, accepted: false };
      this.#share = share;
      this.#publish(share);
      this.#give(share);
    }
  }

  #withdraw() {
    const share = this.#share;
    this.#share = undefined;
    if (share?.accepted) this.#publish({ ...share, accepted: false });
  }

  /** @param {Witness} witness */
  #publish(witness) {
    this.witness = witness;
    this.#changed(witness);
  }
}
