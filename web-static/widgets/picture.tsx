import type { VNode } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import type { Attachment } from '../../lib/protocol/sessions.js';
import { download, isPicture } from '../client/files.js';
import { useRequest } from '../state/use-request.js';
import { reconnected } from '../state/view.js';
import { Icon } from './icon.js';

interface PictureProps {
  session: string;
  /** An uploaded attachment is downloaded from the daemon, and a local file is shown directly. */
  source: Attachment | File;
  alt: string;
}

/** Downloads need the key, so an image is fetched and shown as a blob. Any other file is shown as an icon. */
export function Picture({ session, source, alt }: PictureProps): VNode {
  const [attempts, setAttempts] = useState(0);
  const [undecodable, setUndecodable] = useState(false);
  const { value: blob, error } = useRequest(
    async (signal) => {
      if (source instanceof File) return isPicture(source.type) ? source : undefined;
      return isPicture(source.mimeType) ? download(session, source, signal) : undefined;
    },
    [source, attempts],
  );
  useEffect(() => {
    if (error !== undefined) setAttempts((count) => count + 1);
  }, [reconnected.value]);
  const address = useMemo(() => blob && URL.createObjectURL(blob), [blob]);
  useEffect(() => () => address && URL.revokeObjectURL(address), [address]);
  return (
    <span class="picture">
      {address && !undecodable ? (
        <img src={address} alt={alt} onError={() => setUndecodable(true)} />
      ) : (
        <>
          <Icon name={error === undefined ? 'file' : 'alert'} />
          {(error !== undefined || undecodable) && <small>{error ?? 'This picture cannot be shown.'}</small>}
        </>
      )}
    </span>
  );
}
