"""Words that tell how a mail is built, in the languages that mail clients commonly speak.

None of them decides anything alone: each is looked for only where the structure fits.
"""

from functools import cache

import numpy as np

from whytag.models.arrays import Ints
from whytag.models.compiled import inlined
from whytag.models.text.announcements import ANNOUNCEMENTS
from whytag.models.text.words import find_words

_LISTS: list[str] = []
_SLOT_BITS = 13


def _bit(words: str) -> int:
    _LISTS.append(words)
    return 1 << len(_LISTS) - 1


ABBREVIATION = _bit(
    """mr mrs ms messrs dr prof rev hon gov sen rep gen col lt sgt capt st mt ft jr sr vs cf
    approx attn dept ref hr fr frau bzw ca ggf inkl evtl vgl mme mlle sra srta dott sig ул им"""
)
"""Its dot ends no sentence."""
SHORT_FORM = _bit(
    """no nos nr ext tel fax vol fig pp sec art ch apt rm ste op etc al esp incl usw
    inc corp co ltd bros ave blvd jan feb mar apr jun jul aug sep sept oct nov dec"""
)
"""Its dot ends a sentence only before a capital."""

FORWARD_PREFIX = _bit(
    """fw fwd wg tr rv enc i doorst vb vs vl pd fs ilt İlt továbbítás πρθ пересл הועבר توجيه
    转发 轉寄 転送 전달"""
)
"""Of a subject. "VS" is also Finnish for a reply."""
WARNING = _bit("ext external extern externe externo spam")
"""Servers put it before a subject's prefix."""
FORWARDED = _bit(
    """forwarded weitergeleitete weitergeleiteten weitergeleitet transféré réexpédié reenviado
    inoltrato encaminhada reencaminhada doorgestuurd vidarebefordrat videresendt välitetty
    przekazana przekazanej přeposlaná İletilen пересылаемое пересланное переадресованного
    转发 转发邮件 轉寄 轉寄郵件 転送 전달된"""
)
ORIGINAL = _bit(
    """original reply antwort ursprüngliche d'origine originale oorspronkelijk ursprungligt
    oprindelig opprinnelig alkuperäinen oryginalna původní исходное 原始邮件 原始郵件 元 원본"""
)
MESSAGE = _bit(
    """message messages email e-mail emails e-mails mail communication transmission attachments
    nachricht courriel mensaje correo messaggio mensagem bericht meddelande meddelelse melding
    viesti wiadomość wiadomości zpráva сообщение сообщения письмо 原始邮件 原始郵件 メッセージ
    메시지"""
)
WROTE = _bit(
    """wrote writes schrieb écrit escribió scritto escreveu schreef geschreven skrev kirjoitti
    napisał napisała pisze napsal írta yazdı έγραψε писал написал пишет 写道 寫道 작성"""
)
SAID = _bit("said says replied commented sagte dit dijo detto disse zei")
"""Like "wrote", but more common in a sender's own sentences."""
ON = _bit("on am le el il op em den w dne")
"""The first word of "On 3 May, Ana wrote:"."""
# As in a help desk's "Please type your reply above this line".
REPLY = _bit(
    """reply replies respond response write type antwort antworten schreiben réponse répondre
    répondez respuesta responda responder escriba risposta rispondi rispondere resposta antwoord
    reageer svar svara ответ"""
)
ABOVE = _bit(
    "above oberhalb über au-dessus dessus encima arriba sopra acima boven ovanför выше над"
)
BELOW = _bit("below unterhalb")
PLEASE = _bit("please bitte veuillez merci por per graag")
THIS = _bit("this dieser diese cette esta desta questa deze denna denne этой")
A_LINE = _bit("line zeile linie ligne línea riga linea linha regel lijn rad linje линии строки")
NO_INITIALS = _bit("re fyi ps pps nb ok id po")
ANNOUNCES = _bit(ANNOUNCEMENTS)
ANSWER = _bit("answer response antwort réponse respuesta risposta resposta antwoord")
"""Before a colon, it marks an answer as initials do."""

# The names of a header's fields.
FROM = _bit(
    """from von de da van från fra lähettäjä od feladó kimden από от від מאת من จาก từ dari
    desde depuis vanaf с z 发件人 寄件者 发自我的 差出人 から 보낸"""
)
TO = _bit(
    """to cc an à pour para a aan till til vastaanottaja do komu címzett către kime προς кому
    אל إلى ถึง đến kepada 收件人 收件者 宛先 받는"""
)
SENT = _bit(
    """sent gesendet envoyé enviado enviada inviato verzonden verstuurd skickat sendt lähetetty
    wysłano wysłane odesláno elküldve trimis gönderildi στάλθηκε отправлено надіслано נשלח
    terkirim 发送时间 寄件日期 送信日時 送信 发自我的"""
)
DATE = _bit("date datum fecha data dato päivämäärä dátum tarih дата 日期 日付 日時 날짜")
SUBJECT = _bit(
    """subject betreff objet sujet asunto oggetto assunto onderwerp ämne emne aihe temat předmět
    tárgy subiect konu θέμα тема נושא الموضوع เรื่อง subjek 主题 主旨 件名 제목"""
)
LABELS = FROM | TO | SENT | DATE | SUBJECT

SIGN_OFF = _bit(
    """regards rgds wishes thanks thank thx best cheers sincerely faithfully yours cordially
    warmly respectfully br grüße grüßen gruß danke dank mfg lg vg cordialement salutations merci
    amicalement saludos saludo atentamente gracias saluti grazie cumprimentos atenciosamente
    obrigado obrigada groet groeten hälsningar hilsen mvh terveisin pozdrawiam pozdravem
    üdvözlettel saygılarımla уважением спасибо 谢谢 祝好 敬礼 敬具 願 감사합니다"""
)
PARTICLE = _bit("van von der den de del della di da dos du la le zu ter bin al el")
"""Within a name."""
POSTSCRIPT = _bit("ps p.s pps p.p.s nb n.b btw 追伸")
CONTACT = _bit(
    """tel tél telephone phone mobile mob cell fax direct telefon mobil téléphone portable teléfono
    móvil telefono telefone telefoon тел 電話 电话 web website"""
)
DEVICE = _bit("iphone ipad android ios blackberry galaxy samsung smartphone")
GET = _bit("get obtenir télécharger obtener scarica obter herunterladen beziehen downloaden")
APP = _bit("outlook")
"""As in "Get Outlook for iOS"."""
SECRET = _bit(
    """confidential confidentiality privileged vertraulich vertrauliche vertraulichen confidentiel
    confidentiels confidentielle confidentielles confidencial confidenciales confidenciais
    riservate riservato confidenziale vertrouwelijk vertrouwelijke konfidentiell fortrolig poufne
    конфиденциальную конфиденциальной"""
)
LEGAL = _bit(
    """intended addressee addressees addressed recipient recipients unauthorized unauthorised
    prohibited liability disclosure dissemination notify solely error adressat empfänger irrtümlich
    unbefugte bestimmt absender destinataire destinataires interdite erreur expéditeur
    exclusivement destinatario destinatarios prohibida remitente exclusivamente destinatari
    errore vietata esclusivamente destinatário engano proibida geadresseerde uitsluitend bestemd
    afzender mottagaren modtager adresata адресата получателем ошибке"""
)
"""What a disclaimer says besides."""


@cache
def lexicon() -> Ints:
    """A hash table of each cue's key and bits."""
    table = np.zeros((1 << _SLOT_BITS, 2), np.int64)
    for bit, words in enumerate(_LISTS):
        for key in find_words(words).words.keys().tolist():
            slot = key % 2**64 >> (64 - _SLOT_BITS)
            while table[slot, 0] not in (0, key):
                slot = (slot + 1) % len(table)
            table[slot] = key, table[slot, 1] | 1 << bit
    return table


@inlined
def cues_of(table: Ints, key: int) -> int:
    """The lists that a word is in, as bits."""
    slot = np.uint64(key) >> np.uint64(64 - _SLOT_BITS)
    while (table[slot, 0] != 0) & (table[slot, 0] != key):
        slot = (slot + np.uint64(1)) & np.uint64(len(table) - 1)
    return int(table[slot, 1])
