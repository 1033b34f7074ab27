// Sends a file in parts. The site finds an earlier upload of it, and says which parts it lacks.

import { patiently, request } from "./requests.js";
import { Sha256, sha256 } from "./sha256.js";

const TRIES = 3;

class OtherBytes extends Error {}

/** Gives the upload's id and the whole file's checksum. */
export async function sendInParts(file, fields, { uploads, benchmark }, onProgress, onWaiting) {
  async function call(method, address, body, type, onShare) {
    const headers = { "X-CSRFToken": fields.get("csrf_token"), "Content-Type": type };
    const answer = await patiently(() => request(method, address, body, headers, onShare), onWaiting);
    if (answer.getResponseHeader("Content-Type") !== "application/json") {
      throw new Error("You are no longer logged in. Log in, and submit the same file again.");
    }
    return JSON.parse(answer.responseText);
  }

  async function sendPart(upload, position, bytes, checksum) {
    const address = `${uploads}/${upload.id}/parts/${position}?sha256=${checksum}`;
    const onShare = (share) => onProgress((position * upload.part_bytes + share * bytes.length) / file.size);
    for (let tries = 1; ; tries++) {
      try {
        return await call("PUT", address, bytes, "application/octet-stream", onShare);
      } catch (error) {
        // Damaged on the way.
        if (error.status !== 400 || tries === TRIES) throw error;
      }
    }
  }

  async function sendMissing(upload) {
    const stored = new Map(upload.parts.map((part) => [part.position, part.sha256]));
    const whole = new Sha256();
    for (let position = 0, start = 0; start < file.size; position++, start += upload.part_bytes) {
      const bytes = await read(file.slice(start, start + upload.part_bytes));
      const checksum = await sha256(bytes);
      if ((stored.get(position) ?? checksum) !== checksum) throw new OtherBytes();
      const sent = stored.has(position) ? null : sendPart(upload, position, bytes, checksum);
      // While the part is on its way.
      whole.update(bytes);
      await sent;
      onProgress((start + bytes.length) / file.size);
    }
    return { id: upload.id, sha256: whole.hex() };
  }

  const order = {
    benchmark,
    size: file.size,
    file_name: [...file.name].slice(0, 100).join(""),
    // Only a hint: each part that the site has is checked against the file.
    fingerprint: await sha256(new TextEncoder().encode(file.name)),
    name: fields.get("name"),
    team: fields.get("team"),
    version: Number(fields.get("version")),
    condition: fields.getAll("condition").join(","),
  };
  for (let tries = 1; ; tries++) {
    const upload = await call("POST", uploads, JSON.stringify(order), "application/json");
    try {
      return await sendMissing(upload);
    } catch (error) {
      // A 404 says that it expired while this machine slept.
      if (!(error instanceof OtherBytes || error.status === 404) || tries === TRIES) throw error;
      order.restart = true;
    }
  }
}

async function read(slice) {
  try {
    return new Uint8Array(await slice.arrayBuffer());
  } catch {
    throw new Error("The file has changed or moved since you chose it. Choose it again.");
  }
}
