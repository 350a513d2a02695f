"""Where a component's model comes from, and how it is saved with the pipeline."""

import json
import re
from pathlib import Path
from typing import Any

import srsly
from thinc.api import Config

from ..api import HMM
from ..errors import ModelFileError
from ..files import ENGLISH, PIPELINE_MODEL, write_whole
from ..formats.languages import USUAL
from ..formats.lexicon import read_lexicon
from ..hmm.sections import read_labels
from ..model.counts_file import NO_COUNTS_FILE, CountsFile
from ..model.opening import model_of_bytes
from ..storage.envelope import unpack_file
from .licences import write_licences

_SETTINGS = "settings.json"


def _content(setting: object) -> bytes | None:
    return (
        Path(setting).read_bytes() if isinstance(setting, str) and Path(setting).is_file() else None
    )


def _as_in_config(lexicon: object) -> object:
    """What config.cfg gives back for a lexicon. Its keys cannot hold a word such as "a=b"."""
    try:
        return Config().from_str(Config({"tagger": {"lexicon": lexicon}}).to_str())["tagger"][
            "lexicon"
        ]
    except Exception:  # the parser raises several kinds
        raise ValueError(
            "config.cfg cannot hold some words of this lexicon, so the saved pipeline would not "
            "load; put the lexicon in a file and give its path"
        ) from None


def _outline(setting: object) -> str:
    """What survives of a setting when spaCy reads a saved config.

    It doubles each "$" or adds U+0001, and may run the items of a list with one together.
    """
    return re.sub(r"\$+", "$", re.sub(r'\\u0001|[\\", ]', "", json.dumps(setting, sort_keys=True)))


def _restored(given: Any, saved: Any) -> Any:
    """A setting that came through config.cfg, with its saved value wherever it is unchanged."""
    if isinstance(given, dict) and isinstance(saved, dict):
        return {key: _restored(value, saved.get(key)) for key, value in given.items()}
    has_dollar = "$" in json.dumps(saved)
    return saved if has_dollar and _outline(given) == _outline(saved) else given


class ModelSlot:
    """Holds a model's bytes, and opens them on first use.

    Loading a pipeline first builds its components from their settings. The files that those name
    may be long gone, so a missing one is an error only once it is needed.
    """

    def __init__(
        self, lang: str, model: str | None, lexicon: dict[str, Any] | str | None, bundled: bool
    ) -> None:
        self.lang = lang
        self._bundled = bundled and lang == "en" and model is None
        self._configure(model, lexicon)
        self._hmm: HMM | None = None

    def _configure(self, model: str | None, lexicon: dict[str, Any] | str | None) -> None:
        self._settings = {"model": model, "lexicon": lexicon}
        self._name, self._data = model, _content(model)
        self._counts = CountsFile.beside(model) if model and self._data else NO_COUNTS_FILE
        self._lexicon, self._lexicon_data = lexicon, _content(lexicon)

    @property
    def is_filled(self) -> bool:
        return self._hmm is not None or self._name is not None or self._bundled

    @property
    def is_chosen(self) -> bool:
        """Whether its model was named, loaded, assigned or fitted, and is no mere default."""
        return self.is_filled and not self._bundled

    @property
    def can_open(self) -> bool:
        """Whether its model is at hand, with no file to look for and nothing to fetch."""
        return self._hmm is not None or self._data is not None or self._bundled

    @property
    def is_open(self) -> bool:
        return self._hmm is not None

    def __getstate__(self) -> dict[str, object]:
        """A file of an older format has the counts inside, and a pickle must not."""
        if self._data is not None:
            self.get()
        return {**vars(self), "_data": None, "_counts": NO_COUNTS_FILE}

    def get(self) -> HMM:
        if self._hmm is None:
            self._hmm = self._with_lexicon(self._open())
        assert self._hmm is not None
        return self._hmm

    def put(self, hmm: HMM) -> None:
        self._hmm, self._bundled = self._with_lexicon(hmm), False

    def _with_lexicon(self, hmm: HMM) -> HMM:
        if isinstance(self._lexicon, str):
            entries = read_lexicon(self._lexicon, hmm.tags, content=self._lexicon_data)
            return hmm.with_lexicon(entries)
        return hmm if self._lexicon is None else hmm.with_lexicon(self._lexicon)

    def _open(self) -> HMM:
        if self._data is not None:
            return HMM(model_of_bytes(self._data, self._name, self._counts))
        if self._name is not None:
            return HMM.load(self._name)
        if self._bundled:
            return HMM.english()
        raise ValueError(
            f"hmm_tagger has no model yet (language {self.lang!r}; only an English "
            "trigram model is bundled). "
            f'Pass config={{"model": "ud:{self.lang if self.lang in USUAL else "fr"}"}} to fetch '
            "and learn a treebank of Universal Dependencies; "
            "or name a file from `hmm-tagger train`; "
            "or fit it with nlp.initialize(lambda: examples)."
        )

    def tags(self) -> tuple[str, ...]:
        """spaCy asks for these while it loads a pipeline, so they must not open the model."""
        if self._hmm is not None:
            return self._hmm.tags
        try:
            labels = read_labels(
                unpack_file(ENGLISH.read_bytes() if self._bundled else self._data or b"")
            )
        except ModelFileError:
            return ()
        return tuple(sorted({label.tag for label in labels}))

    def _saved(self) -> tuple[str, bytes | None]:
        settings = self._settings | {"lexicon_in_config": _as_in_config(self._settings["lexicon"])}
        return json.dumps(
            settings, sort_keys=True
        ), self.get().to_bytes() if self.is_filled else None

    def _restore(self, settings: str, data: bytes | None, name: str) -> None:
        """Take the saved model and lexicon, unless the loader's config names others."""
        saved = json.loads(settings)
        mine = json.loads(json.dumps(self._settings))
        model = _restored(mine["model"], saved["model"])
        lexicon = _restored(mine["lexicon"], saved["lexicon_in_config"])
        if (model, lexicon) != (mine["model"], mine["lexicon"]):
            self._configure(model, lexicon)
        if data is None:
            return
        hmm = HMM.from_bytes(data, name)
        if lexicon in (None, saved["lexicon"], saved["lexicon_in_config"]):
            self._lexicon = dict(hmm.model.tagger.lexicon.entries) or None
        self.put(hmm if model in (None, saved["model"]) else self._open())

    def to_bytes(self) -> bytes:
        return srsly.msgpack_dumps(list(self._saved()))

    def from_bytes(self, data: bytes) -> None:
        settings, model = srsly.msgpack_loads(data)
        self._restore(settings, model, "the pipeline's bytes")

    def to_disk(self, folder: Path) -> None:
        settings, data = self._saved()
        if data is None:
            (folder / PIPELINE_MODEL).unlink(missing_ok=True)
        else:
            write_whole(folder / PIPELINE_MODEL, data)
        write_licences(folder, {} if data is None else self.get().model.licences)
        write_whole(
            folder / _SETTINGS,
            json.dumps({"fitted": data is not None, "settings": settings}).encode(),
        )

    def from_disk(self, folder: Path) -> None:
        saved, path = json.loads((folder / _SETTINGS).read_bytes()), folder / PIPELINE_MODEL
        self._restore(saved["settings"], path.read_bytes() if saved["fitted"] else None, str(path))
